/* The procedure `stationarity`: the augmented Dickey-Fuller and KPSS tests of unit_root.c. */
#include "kernel/optimise/search.h"
#include "timeseries/series.h"

enum { MOST_LAGS = 1000 };

typedef double p_value_function(double statistic, int32_t deterministic);

typedef struct tail_equation {
    p_value_function *p_value;
    const vr_stationarity_options *opt;
} tail_equation;

static double excess_p(double statistic, void *user)
{
    const tail_equation *equation = user;
    const double alpha = 1 - equation->opt->conf_level;

    return equation->p_value(statistic, equation->opt->deterministic) - alpha;
}

/* The statistic, between `low` and `high`, whose p is one less the level. */
static double critical_value(p_value_function *p_value, const vr_stationarity_options *opt,
                             double low, double high)
{
    tail_equation equation = {.p_value = p_value, .opt = opt};
    return vri_find_root(excess_p, &equation, low, high);
}

static vr_status test(vr_context *ctx, const vri_frame *frame, const vr_stationarity_options *opt,
                      vri_series *x, vr_stationarity_result *out)
{
    VRI_TRY(vri_series_read(ctx, frame, 0, x));
    const double n = (double)(x->n - x->extent.gaps);

    /* The half keeps the cube root of n - 1 from rounding to just below a whole number. */
    const double wanted = opt->lags.count ? opt->lags.values[0] : floor(cbrt(n - 0.5));
    if (wanted != floor(wanted))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'lags' must be a whole number");

    const size_t lags = (size_t)wanted;
    VRI_TRY(vri_series_varies(ctx, x, 2 * lags + 6, "tests with these lags"));

    *out = (vr_stationarity_result){
        .size = sizeof *out,
        .n = n,
        .lags = wanted,
        .kpss = NAN,
        .kpss_p_value = NAN,
        .kpss_critical = NAN,
    };

    VRI_TRY(vri_dickey_fuller(ctx, x, lags, opt->deterministic, &out->adf));
    out->adf_p_value = vri_dickey_fuller_p(out->adf, opt->deterministic);
    out->adf_critical = critical_value(vri_dickey_fuller_p, opt, -20, 20);
    if (opt->deterministic == VR_DETERMINISTIC_NONE)
        return VR_OK;

    const bool about_line = opt->deterministic == VR_DETERMINISTIC_TREND;
    VRI_TRY(vri_kpss(ctx, x->values, x->n, lags, about_line, &out->kpss));
    out->kpss_p_value = isnan(out->kpss) ? NAN : vri_kpss_p(out->kpss, opt->deterministic);
    out->kpss_critical = critical_value(vri_kpss_p, opt, 0, 10);
    return VR_OK;
}

typedef struct test_row {
    const char *null;
    double statistic;
    double lags;
    double p_value;
    double critical;
} test_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(test_row, field, heading, kind)
static const vri_table test_table =
    VRI_TABLE("tests", "Tests", COLUMN(null, "Null hypothesis", VRI_WORDS),
              COLUMN(statistic, "Statistic", VRI_STATISTIC), COLUMN(lags, "Lags", VRI_COUNT),
              COLUMN(p_value, "p", VRI_PROBABILITY), COLUMN(critical, "Critical", VRI_STATISTIC));

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_stationarity_options *opt = options;
    const char *const about[] = {"about a constant", "about a straight line", "about zero"};

    vri_series x;
    vr_stationarity_result result;
    VRI_TRY(test(ctx, frame, opt, &x, &result));

    vri_report_extent(report, &x.extent);
    vri_report_lead(report, "deterministic", "Tested for stationarity %s",
                    about[opt->deterministic]);

    const test_row adf = {
        .null = "unit root",
        .statistic = result.adf,
        .lags = result.lags,
        .p_value = result.adf_p_value,
        .critical = result.adf_critical,
    };
    vri_report_add_row(report, &test_table, "ADF", &adf);

    const test_row kpss = {
        .null = "stationary",
        .statistic = result.kpss,
        .lags = result.lags,
        .p_value = result.kpss_p_value,
        .critical = result.kpss_critical,
    };
    if (opt->deterministic != VR_DETERMINISTIC_NONE)
        vri_report_add_row(report, &test_table, "KPSS", &kpss);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_stationarity_options,
    VRI_NUMBERS(vr_stationarity_options, lags, 1, VRI_BETWEEN(0, MOST_LAGS),
                "ADF's lagged changes and KPSS's window; by default the cube root of n - 1"),
    VRI_CHOICE(vr_stationarity_options, deterministic, "constant|trend|none",
               "what a stationary series would vary about"),
    VRI_CONF_LEVEL(vr_stationarity_options), VRI_TIME_ROW(vr_stationarity_options),
    VRI_FILTER(vr_stationarity_options));

const vri_procedure vri_stationarity_procedure = {
    .name = "stationarity",
    .title = "Stationarity",
    .summary = "the augmented Dickey-Fuller and KPSS tests",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .keeps_missing = true,
    .run = run,
};

vr_status vr_stationarity(vr_context *ctx, const vr_dataset *data, const char *formula,
                          const vr_stationarity_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_stationarity_procedure, data, formula, options, report);
}

static vr_status test_array(vr_context *ctx, const double *x, size_t n, const void *options,
                            vr_stationarity_result *result)
{
    vri_frame frame;
    vri_series series;
    vr_stationarity_result full;
    VRI_TRY(vri_series_frame(ctx, &vri_stationarity_procedure, x, NULL, n, &options, &frame));
    VRI_TRY(test(ctx, &frame, options, &series, &full));
    return vri_result_store(ctx, result, &full, sizeof full);
}

vr_status vr_stationarity_array(vr_context *ctx, const double *x, size_t n,
                                const vr_stationarity_options *options,
                                vr_stationarity_result *result)
{
    VRI_RETURN_SCOPED(ctx, test_array(ctx, x, n, options, result));
}
