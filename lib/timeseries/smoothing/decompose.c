/* Trend, season and remainder: Kendall and Stuart (1983), "The Advanced Theory of Statistics",
 * volume 3, chapter 46. */
#include <string.h>

#include "timeseries/series.h"

enum { DEFAULT_WINDOW = 11 };

struct vr_decompose {
    vri_series_model series;
    vri_components parts;
    double *remainder;
    double n, trend_strength, seasonal_strength;
};

vr_status vri_classical_components(vr_context *ctx, const double *x, size_t n, size_t period,
                                   bool multiplicative, vri_components out)
{
    VRI_TRY(vri_moving_moments(ctx, x, n, period, out.trend, NULL));
    double mean = 0;
    for (size_t season = 0; season < period; season++) {
        double sum = 0, count = 0;
        for (size_t t = season; t < n; t += period)
            if (!isnan(out.trend[t]))
                sum += multiplicative ? x[t] / out.trend[t] : x[t] - out.trend[t], count++;
        out.seasonal[season] = sum / count;
        mean += sum / count / (double)period;
    }
    for (size_t t = 0; t < period; t++)
        out.seasonal[t] = multiplicative ? out.seasonal[t] / mean : out.seasonal[t] - mean;
    for (size_t t = period; t < n; t++)
        out.seasonal[t] = out.seasonal[t - period];
    return VR_OK;
}

/* Wang, Smith and Hyndman (2006), "Characteristic-based clustering for time series data". */
double vri_strength(const double *part, const double *remainder, size_t n)
{
    double count = 0, means[2] = {0}, squares[2] = {0};
    for (size_t t = 0; t < n; t++) {
        const double values[] = {remainder[t], remainder[t] + part[t]};
        if (isnan(values[1]))
            continue;
        count++;
        for (size_t j = 0; j < 2; j++) {
            const double deviation = values[j] - means[j];
            means[j] += deviation / count;
            squares[j] += deviation * (values[j] - means[j]);
        }
    }
    return fmax(0, 1 - squares[0] / squares[1]);
}

/* A product's strengths are those of its logarithms, which add. */
static vr_status find_strengths(vr_context *ctx, vr_decompose *d, bool multiplicative)
{
    const size_t n = d->series.extent.n;
    const double *parts[] = {d->parts.trend, d->parts.seasonal, d->remainder};
    for (size_t j = 0; multiplicative && j < VRI_COUNT_OF(parts); j++) {
        double *logs = VRI_SCRATCH(ctx, double, n);
        VRI_ALLOCATED(logs);
        for (size_t t = 0; t < n; t++)
            logs[t] = log(parts[j][t]);
        parts[j] = logs;
    }
    d->n = (double)n;
    d->trend_strength = vri_strength(parts[0], parts[2], n);
    d->seasonal_strength = vri_strength(parts[1], parts[2], n);
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_decompose *d = (vr_decompose *)model;
    const vr_decompose_options *opt = model->options;
    const size_t period = (size_t)opt->period;
    const bool stl = opt->method == VR_DECOMPOSE_STL;
    const bool multiplicative = opt->method == VR_DECOMPOSE_MULTIPLICATIVE;
    if (!period)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "decompose needs the option 'period', such as 12 for monthly data");
    if (opt->window && !stl)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'window' needs method=stl");
    vri_series x;
    VRI_TRY(vri_series_read(ctx, frame, 0, &x));
    VRI_TRY(vri_clock_check_period(ctx, &x.extent.clock, (size_t)opt->period));
    VRI_TRY(vri_series_unbroken(ctx, &x, "decompose"));
    VRI_TRY(vri_series_varies(ctx, &x, 2 * period + stl, "this period"));
    if (multiplicative)
        VRI_TRY(vri_series_positive(ctx, &x, "a multiplicative model"));

    VRI_TRY(vri_series_model_start(ctx, &d->series, &x));
    double *trend = d->parts.trend = vri_add_track(ctx, &d->series, "trend", "Trend");
    double *seasonal = d->parts.seasonal = vri_add_track(ctx, &d->series, "seasonal", "Seasonal");
    d->remainder = vri_add_track(ctx, &d->series, "remainder", "Remainder");
    double *adjusted = vri_add_track(ctx, &d->series, "adjusted", "Seasonally adjusted");
    VRI_ALLOCATED(trend && seasonal && d->remainder && adjusted);
    VRI_TRY(stl ? vri_stl(ctx, x.values, x.n, period,
                          opt->window ? (size_t)opt->window : DEFAULT_WINDOW, d->parts)
                : vri_classical_components(ctx, x.values, x.n, period, multiplicative, d->parts));
    for (size_t t = 0; t < x.n; t++) {
        adjusted[t] = multiplicative ? x.values[t] / seasonal[t] : x.values[t] - seasonal[t];
        d->remainder[t] = multiplicative ? adjusted[t] / trend[t] : adjusted[t] - trend[t];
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

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    (void)ctx;
    const vr_decompose *d = (const vr_decompose *)model;
    const vr_decompose_options *opt = model->options;
    const char *const forms[] = {"trend + seasonal + remainder", "trend * seasonal * remainder",
                                 "trend + seasonal + remainder, by STL"};
    vri_report_extent(report, &d->series.extent);
    vri_report_lead(report, "model", "Model: %s", forms[opt->method]);
    for (size_t season = 0; season < (size_t)opt->period; season++) {
        double mean = 0, count = 0;
        for (size_t t = season; t < d->series.extent.n; t += (size_t)opt->period)
            mean += (d->parts.seasonal[t] - mean) / ++count;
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
    .size = sizeof(vr_decompose), .fit = fit, .report = describe, .cases = vri_series_cases};

const vri_procedure vri_decompose_procedure = {.name = "decompose",
                                               .title = "Seasonal decomposition",
                                               .summary = "trend, seasonal and remainder",
                                               .usage = "'x'",
                                               .options = &option_rows,
                                               .shapes = VRI_ONE,
                                               .keeps_missing = true,
                                               .model = &model_type};

static vr_status decompose_array(vr_context *ctx, const double *x, size_t n, const void *options,
                                 double *const results[3])
{
    const char *const names[] = {"trend", "seasonal", "remainder"};
    vri_frame frame;
    vr_model *model;
    vr_dataset *cases;
    VRI_TRY(vri_series_frame(ctx, &vri_decompose_procedure, x, NULL, n, &options, &frame));
    if (frame.n < n)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "an array cannot be filtered; pass only its values");
    VRI_TRY(vri_model_new(ctx, &vri_decompose_procedure, &frame, options, &model));
    VRI_TRY(fit(ctx, &frame, model));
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
