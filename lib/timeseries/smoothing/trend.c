/* The procedure `trend`: a polynomial or exponential curve, moving means and a monotonic test. */
#include "timeseries/smoothing/trend.h"

#include "model/saving.h"

enum { MOST_DEGREE = 10, MOST_SEASONS = 1000, MOST_FOR_SEN = 20000 };

static void take_options(vr_trend *trend)
{
    const vr_trend_options *opt = trend->base.series.model.options;

    trend->degree = (size_t)opt->degree;
    trend->period = opt->period ? (size_t)opt->period : 1;
    trend->exponential = opt->model == VR_TREND_EXPONENTIAL;
}

static vr_status add_fit_tracks(vr_context *ctx, const vri_series *x, vr_trend *trend)
{
    double *fitted = vri_add_track(ctx, &trend->base.series, "fitted", "Fitted");
    double *residual = vri_add_track(ctx, &trend->base.series, "residual", "Residual");
    VRI_ALLOCATED(fitted && residual);

    for (size_t t = 0; t < x->n; t++) {
        const vri_dd polynomial = vri_trend_at(trend, t);
        const vri_dd curve = trend->exponential ? vri_dd_of(exp(polynomial.hi)) : polynomial;

        fitted[t] = curve.hi;
        residual[t] = vri_dd_sub(vri_dd_of(x->values[t]), curve).hi;
    }
    return VR_OK;
}

static vr_status add_moving_tracks(vr_context *ctx, const vri_series *x, size_t window,
                                   vr_trend *trend)
{
    double *mean = vri_add_track(ctx, &trend->base.series, "moving_mean", "Moving mean");
    double *sd = vri_add_track(ctx, &trend->base.series, "moving_sd", "Moving SD");
    VRI_ALLOCATED(mean && sd);

    return vri_moving_moments(ctx, x->values, x->n, window, mean, sd);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_trend *trend = (vr_trend *)model;
    const vr_trend_options *opt = model->options;
    take_options(trend);

    vri_series x;
    VRI_TRY(vri_series_read(ctx, frame, 0, &x));
    VRI_TRY(vri_clock_check_period(ctx, &x.extent.clock, (size_t)opt->period));
    VRI_TRY(vri_series_varies(ctx, &x, trend->degree + trend->period + 1,
                              opt->period ? "this degree and period" : "this degree"));
    if (trend->exponential)
        VRI_TRY(vri_series_positive(ctx, &x, "an exponential trend"));

    VRI_TRY(vri_trend_regress(ctx, &x, trend));
    VRI_TRY(vri_trend_name_coefficients(ctx, trend));
    VRI_TRY(vri_forecaster_start(ctx, &trend->base, &x, opt->conf_level, trend->df_residual));
    trend->base.forecast = vri_trend_forecast;

    const size_t window = (size_t)(opt->window ? opt->window : opt->period);
    VRI_TRY(add_fit_tracks(ctx, &x, trend));
    if (window)
        VRI_TRY(add_moving_tracks(ctx, &x, window, trend));

    const bool with_slope = opt->sen == VR_YES || (opt->sen != VR_NO && trend->n <= MOST_FOR_SEN);
    return vri_monotonic_trend(ctx, &x, with_slope, opt->conf_level, &trend->monotonic);
}

static vr_status store_trend(vri_store *store, vr_model *model)
{
    vr_trend *trend = (vr_trend *)model;
    if (store->loading)
        take_options(trend);

    VRI_TRY(vri_store_forecaster(store, &trend->base, vri_trend_forecast));
    VRI_TRY(vri_store_least_squares(store, &trend->fit, trend->degree + trend->period));
    VRI_TRY(vri_store_number(store, "residual_sd", &trend->residual_sd));

    return store->loading ? vri_trend_name_coefficients(store->ctx, trend) : VR_OK;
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

    vri_report_estimates(report, model);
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

static const vri_model_type model_type = {
    .handle = "trend",
    .size = sizeof(vr_trend),
    .fit = fit,
    .report = describe,
    .predict = vri_series_predict,
    .cases = vri_series_cases,
    .estimates = vri_trend_estimates,
    .store = store_trend,
};

const vri_procedure vri_trend_procedure = {
    .name = "trend",
    .title = "Trend",
    .summary = "trend curves, moving means and the Mann-Kendall test",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .keeps_missing = true,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(trend)
VRI_DEFINE_LOADING(trend, &vri_trend_procedure)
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
    VRI_REQUIRE_KIND(ctx, model, trend);
    return vri_trend_forecast(ctx, (const vri_forecaster *)model, horizon, forecasts);
}
