/* Said and Dickey (1984), "Testing for unit roots in autoregressive-moving average models of
 * unknown order"; Kwiatkowski, Phillips, Schmidt and Shin (1992), "Testing the null hypothesis of
 * stationarity against the alternative of a unit root". */
#include "kernel/optimise/search.h"
#include "timeseries/series.h"

enum { MOST_LAGS = 1000 };

/* MacKinnon (1994), "Approximate asymptotic distribution functions for unit-root and cointegration
 * tests": the normal deviate of p is a polynomial in tau on each side of a joint. */
static double dickey_fuller_p(double tau, int32_t deterministic)
{
    static const struct {
        double least, joint, most, below[4], above[4];
    } surfaces[] = {
        {-18.83, -1.61, 2.74, {2.1659, 1.4412, 0.038269}, {1.7339, 0.93202, -0.12745, -0.010368}},
        {-16.18, -2.89, 0.7, {3.2512, 1.6047, 0.049588}, {2.5261, 0.61654, -0.37956, -0.060285}},
        {-19.04, -1.04, 1e9, {0.6344, 1.2378, 0.032496}, {0.4797, 0.93557, -0.06999, 0.033066}}};
    if (tau > surfaces[deterministic].most)
        return 1;
    tau = fmax(tau, surfaces[deterministic].least);
    const double *c = tau <= surfaces[deterministic].joint ? surfaces[deterministic].below
                                                           : surfaces[deterministic].above;
    return vri_normal_tails(c[0] + tau * (c[1] + tau * (c[2] + tau * c[3]))).lower;
}

/* The k-th positive root of tan(x) = x. */
static double tangent_root(double k)
{
    double x = (k + 0.5) * M_PI;
    for (int i = 0; i < 14; i++)
        x = k * M_PI + atan(x);
    return x;
}

/* The limiting distribution, by Smirnov's (1936) alternating integrals between the zeros of the
 * Fredholm determinant, which Nabeya and Tanaka (1988) give. Chebyshev nodes suit the poles. */
static double kpss_p(double statistic, int32_t deterministic)
{
    enum { NODES = 128 };
    const bool level = deterministic == VR_DETERMINISTIC_CONSTANT;
    if (statistic < 1e-3)
        return 1;
    double p = 0, term = 1;
    for (int k = 1; term > 1e-17 * fabs(p); k++) {
        const double low = (2 * k - level) * M_PI, high = level ? low + M_PI : 2 * tangent_root(k);
        term = 0;
        for (int i = 0; i < NODES; i++) {
            const double angle = M_PI * (i + 0.5) / NODES, half = (high - low) / 2;
            const double u = low + half * (1 - cos(angle));
            const double determinant =
                level ? sin(u) / u : 12 * (2 - u * sin(u) - 2 * cos(u)) / (u * u * u * u);
            term += 2 * exp(-statistic * u * u / 2) * half * sin(angle) /
                    (NODES * u * sqrt(-determinant));
        }
        p += k % 2 ? term : -term;
    }
    return fmin(p, 1);
}

typedef struct tail_equation {
    double (*p_value)(double statistic, int32_t deterministic);
    const vr_stationarity_options *opt;
} tail_equation;

static double excess_p(double statistic, void *user)
{
    const tail_equation *e = user;
    return e->p_value(statistic, e->opt->deterministic) - (1 - e->opt->conf_level);
}

vr_status vri_kpss(vr_context *ctx, const double *x, size_t n, size_t lags, bool about_line,
                   double *statistic)
{
    double *e = VRI_SCRATCH(ctx, double, n), *products = VRI_SCRATCH(ctx, double, lags + 1);
    VRI_ALLOCATED(e && products);
    double long_run = vri_centre_series(x, n, about_line, e), sum = 0, squares = 0;
    *statistic = NAN;
    if (!long_run)
        return VR_OK;
    VRI_TRY(vri_lagged_products(ctx, e, e, n, lags, products));
    for (size_t k = 1; k <= lags; k++)
        long_run += 2 * (1 - (double)k / ((double)lags + 1)) * products[k];
    double count = 0;
    for (size_t t = 0; t < n; t++)
        if (!isnan(x[t]))
            sum += e[t], squares += sum * sum, count++;
    *statistic = squares / (count * long_run);
    return VR_OK;
}

/* Leaves the regression only those rows that touch no gap. */
static vr_status keep_complete_rows(vr_context *ctx, const double **columns, size_t count,
                                    size_t *rows)
{
    size_t *complete = VRI_SCRATCH(ctx, size_t, *rows), kept = 0;
    VRI_ALLOCATED(complete);
    for (size_t i = 0; i < *rows; i++) {
        size_t j = 0;
        while (j < count && !isnan(columns[j][i]))
            j++;
        if (j == count)
            complete[kept++] = i;
    }
    for (size_t j = 0; j < count; j++) {
        double *column = VRI_SCRATCH(ctx, double, kept + 1);
        VRI_ALLOCATED(column);
        for (size_t i = 0; i < kept; i++)
            column[i] = columns[j][complete[i]];
        columns[j] = column;
    }
    *rows = kept;
    return VR_OK;
}

/* The t statistic of x[t - 1] when the change x[t] - x[t - 1] is regressed on it. */
static vr_status dickey_fuller(vr_context *ctx, const vri_series *x, size_t lags,
                               int32_t deterministic, double *tau)
{
    size_t rows = x->n - 1 - lags;
    double *changes = VRI_SCRATCH(ctx, double, x->n), *steps = VRI_SCRATCH(ctx, double, x->n);
    const double **columns = VRI_SCRATCH(ctx, const double *, lags + 3);
    VRI_ALLOCATED(changes && steps && columns);
    for (size_t t = 0; t + 1 < x->n; t++)
        changes[t] = x->values[t + 1] - x->values[t], steps[t] = (double)t;
    size_t count = 0;
    if (deterministic == VR_DETERMINISTIC_TREND)
        columns[count++] = steps;
    for (size_t k = 0; k < lags; k++)
        columns[count++] = changes + k;
    columns[count++] = x->values + lags;
    columns[count] = changes + lags;
    if (x->extent.gaps)
        VRI_TRY(keep_complete_rows(ctx, columns, count + 1, &rows));
    if (rows < lags + 5)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' has too many gaps for %zu lags: only %zu steps follow %zu "
                        "values in a row; ask for fewer lags",
                        x->name, lags, rows, lags + 1);

    vri_least_squares fit;
    VRI_TRY(vri_regress_columns(ctx, columns, count + 1, rows,
                                deterministic != VR_DETERMINISTIC_NONE, &fit));
    const double sd = sqrt(fit.rss / (double)(rows - fit.rank));
    if (!fit.kept[count] || sd <= 1e-15 * fmax(x->greatest, -x->least))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' follows its own past exactly, so it has no noise to test",
                        x->name);
    *tau = fit.coefficients[count].hi / (sd * vri_least_squares_unit_error(&fit, count));
    return VR_OK;
}

static vr_status test(vr_context *ctx, const vri_frame *frame, const vr_stationarity_options *opt,
                      vri_series *x, vr_stationarity_result *out)
{
    const int32_t kind = opt->deterministic;
    VRI_TRY(vri_series_read(ctx, frame, 0, x));
    const double n = (double)(x->n - x->extent.gaps);
    const double wanted = opt->lags.count ? opt->lags.values[0] : floor(cbrt(n - 0.5));
    if (wanted != floor(wanted))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'lags' must be a whole number");
    const size_t lags = (size_t)wanted;
    VRI_TRY(vri_series_varies(ctx, x, 2 * lags + 6, "tests with these lags"));

    *out = (vr_stationarity_result){
        sizeof *out, n, wanted, .kpss = NAN, .kpss_p_value = NAN, .kpss_critical = NAN};
    VRI_TRY(dickey_fuller(ctx, x, lags, kind, &out->adf));
    out->adf_p_value = dickey_fuller_p(out->adf, kind);
    out->adf_critical = vri_find_root(excess_p, &(tail_equation){dickey_fuller_p, opt}, -20, 20);
    if (kind == VR_DETERMINISTIC_NONE)
        return VR_OK;
    VRI_TRY(vri_kpss(ctx, x->values, x->n, lags, kind == VR_DETERMINISTIC_TREND, &out->kpss));
    out->kpss_p_value = isnan(out->kpss) ? NAN : kpss_p(out->kpss, kind);
    out->kpss_critical = vri_find_root(excess_p, &(tail_equation){kpss_p, opt}, 0, 10);
    return VR_OK;
}

typedef struct test_row {
    const char *null;
    double statistic, lags, p_value, critical;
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
    vr_stationarity_result r;
    VRI_TRY(test(ctx, frame, opt, &x, &r));
    vri_report_extent(report, &x.extent);
    vri_report_lead(report, "deterministic", "Tested for stationarity %s",
                    about[opt->deterministic]);
    vri_report_add_row(report, &test_table, "ADF",
                       &(test_row){"unit root", r.adf, r.lags, r.adf_p_value, r.adf_critical});
    if (opt->deterministic != VR_DETERMINISTIC_NONE)
        vri_report_add_row(
            report, &test_table, "KPSS",
            &(test_row){"stationary", r.kpss, r.lags, r.kpss_p_value, r.kpss_critical});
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

const vri_procedure vri_stationarity_procedure = {.name = "stationarity",
                                                  .title = "Stationarity",
                                                  .summary =
                                                      "the augmented Dickey-Fuller and KPSS tests",
                                                  .usage = "'x'",
                                                  .options = &option_rows,
                                                  .shapes = VRI_ONE,
                                                  .keeps_missing = true,
                                                  .run = run};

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
