/* The procedure `decompose`: a series as trend, season and remainder, by components.c or stl.c. */
#include <string.h>

#include "timeseries/series.h"

struct vr_decompose {
    vri_series_model series;
    vri_components parts;
    double *remainder;
    double n;
    double trend_strength;
    double seasonal_strength;
};

/* In scratch; NULL if memory is short. */
static const double *logarithms_of(vr_context *ctx, const double *x, size_t n)
{
    double *logs = VRI_SCRATCH(ctx, double, n);
    if (!logs)
        return NULL;

    for (size_t t = 0; t < n; t++)
        logs[t] = log(x[t]);
    return logs;
}

/* A product's strengths are those of its logarithms, which add. */
static vr_status find_strengths(vr_context *ctx, vr_decompose *d, bool multiplicative)
{
    const size_t n = d->series.extent.n;
    const double *trend = d->parts.trend;
    const double *seasonal = d->parts.seasonal;
    const double *remainder = d->remainder;

    if (multiplicative) {
        trend = logarithms_of(ctx, trend, n);
        seasonal = logarithms_of(ctx, seasonal, n);
        remainder = logarithms_of(ctx, remainder, n);
        VRI_ALLOCATED(trend && seasonal && remainder);
    }

    d->n = (double)n;
    d->trend_strength = vri_strength(trend, remainder, n);
    d->seasonal_strength = vri_strength(seasonal, remainder, n);
    return VR_OK;
}

static vr_status read_series(vr_context *ctx, const vri_frame *frame,
                             const vr_decompose_options *opt, vri_series *x)
{
    const size_t period = (size_t)opt->period;
    const bool is_stl = opt->method == VR_DECOMPOSE_STL;

    if (!period)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "decompose needs the option 'period', such as 12 for monthly data");
    if (opt->window && !is_stl)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'window' needs method=stl");

    VRI_TRY(vri_series_read(ctx, frame, 0, x));
    VRI_TRY(vri_clock_check_period(ctx, &x->extent.clock, period));
    VRI_TRY(vri_series_unbroken(ctx, x, "decompose"));
    VRI_TRY(vri_series_varies(ctx, x, 2 * period + (is_stl ? 1 : 0), "this period"));

    if (opt->method == VR_DECOMPOSE_MULTIPLICATIVE)
        VRI_TRY(vri_series_positive(ctx, x, "a multiplicative model"));
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_decompose *d = (vr_decompose *)model;
    const vr_decompose_options *opt = model->options;
    const size_t period = (size_t)opt->period;
    const bool multiplicative = opt->method == VR_DECOMPOSE_MULTIPLICATIVE;

    vri_series x = {0};
    VRI_TRY(read_series(ctx, frame, opt, &x));
    VRI_TRY(vri_series_model_start(ctx, &d->series, &x));

    d->parts.trend = vri_add_track(ctx, &d->series, "trend", "Trend");
    d->parts.seasonal = vri_add_track(ctx, &d->series, "seasonal", "Seasonal");
    d->remainder = vri_add_track(ctx, &d->series, "remainder", "Remainder");
    double *adjusted = vri_add_track(ctx, &d->series, "adjusted", "Seasonally adjusted");
    VRI_ALLOCATED(d->parts.trend && d->parts.seasonal && d->remainder && adjusted);

    if (opt->method == VR_DECOMPOSE_STL) {
        const size_t window = opt->window ? (size_t)opt->window : VRI_USUAL_STL_WINDOW;
        VRI_TRY(vri_stl(ctx, x.values, x.n, period, window, d->parts));
    } else {
        VRI_TRY(vri_classical_components(ctx, x.values, x.n, period, multiplicative, d->parts));
    }

    for (size_t t = 0; t < x.n; t++) {
        adjusted[t] = vri_without_component(x.values[t], d->parts.seasonal[t], multiplicative);
        d->remainder[t] = vri_without_component(adjusted[t], d->parts.trend[t], multiplicative);
    }
    return find_strengths(ctx, d, multiplicative);
}

#define COLUMN(field, heading, kind) VRI_COLUMN(vr_decompose, field, heading, kind)
static const vri_table fit_table =
    VRI_TABLE("fit", "Strength of the components", COLUMN(n, "N", VRI_COUNT),
              COLUMN(trend_strength, "Trend", VRI_FRACTION),
              COLUMN(seasonal_strength, "Seasonal", VRI_FRACTION));
static const vri_table season_table =
    VRI_TABLE("seasons", "Mean seasonal component, from the first step",
              {"estimate", "Estimate", VRI_REAL, 0});

static double mean_of_season(const vr_decompose *d, size_t season, size_t period)
{
    double mean = 0;
    double count = 0;

    for (size_t t = season; t < d->series.extent.n; t += period) {
        count++;
        mean += (d->parts.seasonal[t] - mean) / count;
    }
    return mean;
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    (void)ctx;
    const vr_decompose *d = (const vr_decompose *)model;
    const vr_decompose_options *opt = model->options;
    const char *const forms[] = {"trend + seasonal + remainder", "trend * seasonal * remainder",
                                 "trend + seasonal + remainder, by STL"};

    vri_report_extent(report, &d->series.extent);
    vri_report_lead(report, "model", "Model: %s", forms[opt->method]);

    const size_t period = (size_t)opt->period;
    for (size_t season = 0; season < period; season++) {
        const double mean = mean_of_season(d, season, period);
        vri_report_add_row(report, &season_table, vri_number_exact((double)season + 1).text, &mean);
    }

    vri_report_add_row(report, &fit_table, "", d);
    vri_report_note(report, "components", "The components of each row are among the cases.");
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_decompose_options, VRI_PERIOD(vr_decompose_options),
                    VRI_CHOICE(vr_decompose_options, method, "additive|multiplicative|stl",
                               "stl lets the seasonal pattern change"),
                    VRI_INTEGER(vr_decompose_options, window, 0, VRI_AT_LEAST(3),
                                "the cycles in STL's seasonal smoother; by default 11"),
                    VRI_TIME_ROW(vr_decompose_options), VRI_FILTER(vr_decompose_options));

static const vri_model_type model_type = {
    .handle = "decompose",
    .size = sizeof(vr_decompose),
    .fit = fit,
    .report = describe,
    .cases = vri_series_cases,
};

const vri_procedure vri_decompose_procedure = {
    .name = "decompose",
    .title = "Seasonal decomposition",
    .summary = "trend, seasonal and remainder",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .keeps_missing = true,
    .model = &model_type,
};

static vr_status decompose_array(vr_context *ctx, const double *x, size_t n, const void *options,
                                 double *const results[3])
{
    const char *const names[] = {"trend", "seasonal", "remainder"};

    vri_frame frame;

    VRI_TRY(vri_series_frame(ctx, &vri_decompose_procedure, x, NULL, n, &options, &frame));
    if (frame.n < n)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "an array cannot be filtered; pass only its values");

    vr_model *model;
    VRI_TRY(vri_model_new(ctx, &vri_decompose_procedure, &frame, options, &model));
    VRI_TRY(fit(ctx, &frame, model));

    /* The cases put each component back among any gaps at the ends of the array. */
    vr_dataset *cases;
    VRI_TRY(vri_dataset_new(ctx, n, &cases));
    VRI_TRY(vri_series_cases(ctx, model, &frame, cases));

    for (size_t j = 0; j < VRI_COUNT_OF(names); j++) {
        const vri_column *column;
        VRI_TRY(vri_dataset_column(ctx, cases, names[j], &column));
        if (results[j])
            memcpy(results[j], column->values, n * sizeof *x);
    }
    return VR_OK;
}

VRI_DEFINE_HANDLE(decompose)
VRI_DEFINE_ROWS(decompose, cases)

vr_status vr_decompose_array(vr_context *ctx, const double *x, size_t n,
                             const vr_decompose_options *options, double *trend, double *seasonal,
                             double *remainder)
{
    double *const results[] = {trend, seasonal, remainder};
    VRI_RETURN_SCOPED(ctx, decompose_array(ctx, x, n, options, results));
}
