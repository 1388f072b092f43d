/* A polynomial in time, with seasonal terms, by least squares. */
#include "timeseries/smoothing/trend.h"

enum { MOST_DEGREE = 10, MOST_SEASONS = 1000, MOST_FOR_SEN = 20000 };

typedef struct trend_rows {
    vri_source source;
    const vr_trend *trend;
    const double *t, *y; /* of the steps that have a value */
} trend_rows;

/* The column of a step's season, or 0 for the first season. */
static size_t season_column(const vr_trend *trend, uint64_t step)
{
    return step % trend->period ? trend->degree + (size_t)(step % trend->period) : 0;
}

static void read_rows(const vri_source *self, size_t first, vri_block *block)
{
    const trend_rows *rows = (const trend_rows *)self;
    const size_t degree = rows->trend->degree, y = self->columns - 1;
    block->columns[1] = (vri_strip){rows->t + first, NULL};
    for (size_t j = 2; j <= degree; j++)
        block->columns[j] = vri_multiply_strips_portable(block->columns[j - 1], block->columns[1],
                                                         block->rows, vri_strip_at(block->room, j),
                                                         vri_strip_at(block->room, y + j));
    for (size_t j = degree + 1; j < y; j++) {
        double *dummy = vri_strip_at(block->room, j);
        for (size_t i = 0; i < block->rows; i++)
            dummy[i] = season_column(rows->trend, (size_t)rows->t[first + i] - 1) == j;
        block->columns[j] = (vri_strip){dummy, NULL};
    }
    block->columns[y] = (vri_strip){rows->y + first, NULL};
    block->weights = NULL;
}

/* A step's row of the design, times the first `count` of these coefficients. */
static vri_dd combine(const vr_trend *trend, const vri_dd *b, size_t count, uint64_t step)
{
    const size_t season = season_column(trend, step);
    vri_dd sum = {0};
    for (size_t j = vri_min_size(trend->degree + 1, count); j-- > 0;)
        sum = vri_dd_add(vri_dd_scale(sum, (double)step + 1), b[j]);
    return season && season < count ? vri_dd_add(sum, b[season]) : sum;
}

vr_status vri_trend_forecast(vr_context *ctx, const vri_forecaster *self, size_t horizon,
                             vr_forecast *out)
{
    const vr_trend *trend = (const vr_trend *)self;
    const vri_least_squares *fit = &trend->fit;
    VRI_TRY(vri_check_forecast(ctx, self, horizon, out));
    for (size_t h = 0; h < horizon; h++) {
        double variance = 1;
        for (size_t j = 0; j < fit->p; j++)
            variance +=
                pow(combine(trend, fit->basis + vri_upper(0, j), j + 1, self->steps + h).hi, 2);
        const vr_forecast f =
            vri_forecast_of(self, combine(trend, fit->coefficients, fit->p, self->steps + h).hi,
                            trend->residual_sd * sqrt(variance));
        out[h] = trend->exponential ? (vr_forecast){exp(f.forecast), exp(f.forecast) * f.std_error,
                                                    exp(f.pred_low), exp(f.pred_high)}
                                    : f;
    }
    return VR_OK;
}

static vr_status regress(vr_context *ctx, const vri_series *x, vr_trend *trend)
{
    const size_t p = trend->degree + trend->period;
    double *t = VRI_SCRATCH(ctx, double, x->n), *y = VRI_SCRATCH(ctx, double, x->n);
    VRI_ALLOCATED(t && y);
    size_t n = 0;
    for (size_t step = 0; step < x->n; step++)
        if (!isnan(x->values[step])) {
            t[n] = (double)step + 1;
            y[n++] = trend->exponential ? log(x->values[step]) : x->values[step];
        }
    size_t *families = VRI_SCRATCH(ctx, size_t, p + 1);
    VRI_ALLOCATED(families);
    for (size_t j = 1; j <= trend->degree; j++)
        families[j] = 1;

    const trend_rows rows = {{n, p + 1, p + trend->degree + 1, read_rows}, trend, t, y};
    vri_crossprod sums;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &rows.source, VRI_DOUBLE_DOUBLE, &sums));
    const vri_regression problem = {&sums, &rows.source, true, families};
    VRI_TRY(vri_least_squares_solve(ctx, &trend->base.series.model.pool, &problem, &trend->fit));
    if (trend->fit.rank < p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the gaps in '%.120s' leave a season or a power undetermined; use a lower "
                        "degree or no period",
                        x->name);
    trend->n = (double)n, trend->df_residual = (double)(n - p), trend->rss = trend->fit.rss;
    trend->residual_sd = sqrt(trend->rss / trend->df_residual);
    trend->r_squared = fmax(0, 1 - trend->rss / vri_crossprod_centred(&sums, p, p).hi);
    return VR_OK;
}

static vr_status add_tracks(vr_context *ctx, const vri_series *x, size_t window, vr_trend *trend)
{
    vri_series_model *series = &trend->base.series;
    double *fitted = vri_add_track(ctx, series, "fitted", "Fitted");
    double *residual = vri_add_track(ctx, series, "residual", "Residual");
    VRI_ALLOCATED(fitted && residual);
    for (size_t t = 0; t < x->n; t++) {
        const vri_dd line = combine(trend, trend->fit.coefficients, trend->fit.p, t);
        const vri_dd curve = trend->exponential ? vri_dd_of(exp(line.hi)) : line;
        fitted[t] = curve.hi;
        residual[t] = vri_dd_sub(vri_dd_of(x->values[t]), curve).hi;
    }
    if (!window)
        return VR_OK;
    double *mean = vri_add_track(ctx, series, "moving_mean", "Moving mean");
    double *sd = vri_add_track(ctx, series, "moving_sd", "Moving SD");
    VRI_ALLOCATED(mean && sd);
    return vri_moving_moments(ctx, x->values, x->n, window, mean, sd);
}

void vri_trend_take_options(vr_trend *trend)
{
    const vr_trend_options *opt = trend->base.series.model.options;
    trend->degree = (size_t)opt->degree, trend->period = opt->period ? (size_t)opt->period : 1;
    trend->exponential = opt->model == VR_TREND_EXPONENTIAL;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_trend *trend = (vr_trend *)model;
    const vr_trend_options *opt = model->options;
    vri_series x;
    vri_trend_take_options(trend);
    VRI_TRY(vri_series_read(ctx, frame, 0, &x));
    VRI_TRY(vri_clock_check_period(ctx, &x.extent.clock, (size_t)opt->period));
    VRI_TRY(vri_series_varies(ctx, &x, trend->degree + trend->period + 1,
                              opt->period ? "this degree and period" : "this degree"));
    if (trend->exponential)
        VRI_TRY(vri_series_positive(ctx, &x, "an exponential trend"));
    VRI_TRY(regress(ctx, &x, trend));
    VRI_TRY(vri_forecaster_start(ctx, &trend->base, &x, opt->conf_level, trend->df_residual));
    VRI_TRY(add_tracks(ctx, &x, (size_t)(opt->window ? opt->window : opt->period), trend));
    trend->base.forecast = vri_trend_forecast;
    const bool with_slope = opt->sen == VR_YES || (opt->sen != VR_NO && trend->n <= MOST_FOR_SEN);
    return vri_monotonic_trend(ctx, &x, with_slope, opt->conf_level, &trend->monotonic);
}

static void report_coefficients(const vr_trend *trend, vr_report *report)
{
    for (size_t j = 0; j < trend->fit.p; j++) {
        const char *name = j < 2 ? (j ? "t" : "(Intercept)")
                                 : (j <= trend->degree ? vri_report_text(report, "t^%zu", j)
                                                       : vri_report_text(report, "season %zu",
                                                                         j - trend->degree + 1));
        const double error = trend->residual_sd * vri_least_squares_unit_error(&trend->fit, j);
        const vr_coefficient row = vri_wald_test(trend->fit.coefficients[j].hi, error,
                                                 trend->df_residual, trend->base.critical);
        vri_report_coefficient(report, name, row, trend->df_residual, trend->base.conf_level);
    }
}

#define FIT(field, heading, kind) VRI_COLUMN(vr_trend, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(r_squared, "R²", VRI_FRACTION),
    FIT(residual_sd, "Residual SD", VRI_REAL), FIT(rss, "Residual sum of squares", VRI_REAL),
    FIT(df_residual, "Residual df", VRI_COUNT));

#define RANKS(field, heading, kind) VRI_COLUMN(vri_monotonic, field, heading, kind)
static const vri_table monotonic_table =
    VRI_TABLE("monotonic", "Mann-Kendall test and Sen's slope", RANKS(s, "S", VRI_COUNT),
              RANKS(tau, "Tau", VRI_FRACTION), RANKS(statistic, "z", VRI_STATISTIC),
              RANKS(p_value, "p", VRI_PROBABILITY), RANKS(critical, "Critical z", VRI_STATISTIC),
              RANKS(slope, "Slope", VRI_REAL), RANKS(conf_low, "Lower", VRI_REAL),
              RANKS(conf_high, "Upper", VRI_REAL));

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_trend *trend = (const vr_trend *)model;
    const vr_trend_options *opt = model->options;
    vri_report_extent(report, &trend->base.series.extent);
    vri_report_lead(report, "model", "Model: %s of degree %zu in t, which is 1 at the first step",
                    trend->exponential ? "the logarithm is a polynomial" : "a polynomial",
                    trend->degree);
    report_coefficients(trend, report);
    vri_report_add_row(report, &fit_table, "", trend);
    vri_report_add_row(report, &monotonic_table, "", &trend->monotonic);
    vri_report_interval_level(report, "monotonic", opt->conf_level);
    if (trend->rss == 0)
        vri_report_note(report, "perfect", "The trend fits the series exactly.");
    else
        vri_report_note(
            report, "independence",
            "Tests and intervals assume independent errors; if they are not, use arima.");
    if (opt->window)
        vri_report_note(report, "window", "The moving mean and SD are among the cases.");
    if (isnan(trend->monotonic.slope) && opt->sen != VR_NO)
        vri_report_note(report, "sen", "Past %d values, Sen's slope needs the option 'sen'.",
                        MOST_FOR_SEN);
    return vri_report_forecasts(ctx, &trend->base, (size_t)opt->horizon, report);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_trend_options,
    VRI_CHOICE(vr_trend_options, model, "polynomial|exponential",
               "the curve: an exponential one is fitted to the logarithms"),
    VRI_INTEGER(vr_trend_options, degree, 1, VRI_BETWEEN(1, MOST_DEGREE), "the highest power of t"),
    VRI_INTEGER(vr_trend_options, period, 0, VRI_BETWEEN(2, MOST_SEASONS),
                "the steps in a seasonal cycle"),
    VRI_INTEGER(vr_trend_options, window, 0, VRI_AT_LEAST(2),
                "the steps in the moving mean and SD; by default the period"),
    VRI_SWITCH(vr_trend_options, sen, "find Sen's slope; by default, up to 20000 values"),
    VRI_HORIZON(vr_trend_options), VRI_CONF_LEVEL(vr_trend_options), VRI_TIME_ROW(vr_trend_options),
    VRI_FILTER(vr_trend_options));

static const vri_model_type model_type = {.size = sizeof(vr_trend),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = vri_series_predict,
                                          .cases = vri_series_cases,
                                          .store = vri_trend_store};

const vri_procedure vri_trend_procedure = {
    .name = "trend",
    .title = "Trend",
    .summary = "trend curves, moving means and the Mann-Kendall test",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .keeps_missing = true,
    .model = &model_type};

VRI_DEFINE_HANDLE(trend)
VRI_DEFINE_ROWS(trend, predict)
VRI_DEFINE_ROWS(trend, cases)

vr_status vr_trend_fit_array(vr_context *ctx, const double *x, size_t n,
                             const vr_trend_options *options, vr_trend **model)
{
    return vri_series_fit(ctx, &vri_trend_procedure, x, n, options, model);
}

vr_status vr_trend_forecast(vr_context *ctx, const vr_trend *model, size_t horizon,
                            vr_forecast *forecasts)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    return vri_trend_forecast(ctx, (const vri_forecaster *)model, horizon, forecasts);
}
