/* Exponential smoothing of a series: the start, the choice of a trend, and the one-step errors.
 * Winters (1960), "Forecasting sales by exponentially weighted moving averages". */
#include "timeseries/smoothing/holt_winters.h"

int32_t vri_trend_asked(const vr_holt_winters_options *opt)
{
    const bool is_implied = opt->beta.count && opt->use_trend == VR_AUTO;
    return opt->trend || is_implied ? VR_YES : opt->use_trend;
}

static vr_status check_options(vr_context *ctx, const vr_holt_winters_options *opt)
{
    if (opt->seasonal && !opt->period)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a seasonal model needs the option 'period'");
    if (!opt->seasonal && (opt->period || opt->gamma.count))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option '%s' needs seasonal=additive or seasonal=multiplicative",
                        opt->period ? "period" : "gamma");

    if (opt->trend && opt->use_trend == VR_NO)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'trend' asks for a slope, but 'use_trend' for none");
    if (opt->beta.count && opt->use_trend == VR_NO)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'beta' needs a trend");
    return VR_OK;
}

/* Without seasons, the start is the first value, or the line through the first two. */
static vr_status start_from_values(vr_context *ctx, bool with_trend, vri_smoother *smoother)
{
    const double *x = smoother->x->values;
    VRI_TRY(vri_series_varies(ctx, smoother->x, with_trend ? 4 : 3, "smoothing"));

    size_t last = 0;
    if (with_trend) {
        last = 1;
        while (isnan(x[last]))
            last++;
        smoother->start.slope = (x[last] - x[0]) / (double)last;
    }

    smoother->start.level = x[last];
    smoother->first = last + 1;
    smoother->start.seasons = VRI_SCRATCH(ctx, double, 1);
    VRI_ALLOCATED(smoother->start.seasons);
    return VR_OK;
}

/* With seasons, it is a line through the moving means of two periods, and the seasons about them.
 */
static vr_status start_from_cycles(vr_context *ctx, bool with_trend, vri_smoother *smoother)
{
    const vri_series *x = smoother->x;
    vri_smoothing *start = &smoother->start;
    const size_t needed = 2 * start->period;

    VRI_TRY(vri_series_varies(ctx, x, needed, "this period"));
    for (size_t t = 0; t < needed; t++)
        if (isnan(x->values[t]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has a gap in its first %zu steps, from which smoothing "
                            "starts; begin later, or use arima",
                            x->name, needed);

    const vri_components parts = {
        .trend = VRI_SCRATCH(ctx, double, needed),
        .seasonal = VRI_SCRATCH(ctx, double, needed),
    };
    VRI_ALLOCATED(parts.trend && parts.seasonal);
    VRI_TRY(vri_classical_components(ctx, x->values, needed, start->period, start->multiplicative,
                                     parts));

    /* Least squares on 1..m, where there are m moving means. */
    const size_t skipped = start->period / 2;
    const size_t count = needed - 2 * skipped;
    const double *means = parts.trend + skipped;
    const double m = (double)count;
    const double middle = (m + 1) / 2;

    double mean = 0;
    double slope = 0;
    for (size_t k = 0; k < count; k++) {
        const double value = means[k] - means[0];
        mean += value / m;
        slope += ((double)k + 1 - middle) * value * 12 / (m * (m * m - 1));
    }

    start->level = means[0] + mean - slope * middle;
    start->slope = with_trend ? slope : 0;
    start->seasons = parts.seasonal;
    smoother->first = start->period;
    return VR_OK;
}

/* A smoother with or without a trend, its start and all its weights. */
static vr_status fit_smoother(vr_context *ctx, const vri_series *x,
                              const vr_holt_winters_options *opt, bool with_trend,
                              vri_smoother *out)
{
    *out = (vri_smoother){
        .x = x,
        .start.period = opt->seasonal ? (size_t)opt->period : 1,
        .start.multiplicative = opt->seasonal == VR_SEASONALITY_MULTIPLICATIVE,
    };

    const vr_numbers given[VRI_SMOOTHING_WEIGHTS] = {opt->alpha, opt->beta, opt->gamma};
    const bool is_used[VRI_SMOOTHING_WEIGHTS] = {true, with_trend, opt->seasonal != 0};
    for (size_t j = 0; j < VRI_SMOOTHING_WEIGHTS; j++) {
        out->is_free[j] = is_used[j] && !given[j].count;
        if (given[j].count)
            out->start.weights[j] = given[j].values[0];
    }

    if (opt->seasonal)
        VRI_TRY(start_from_cycles(ctx, with_trend, out));
    else
        VRI_TRY(start_from_values(ctx, with_trend, out));
    return vri_smoother_estimate(ctx, out);
}

/* The smoother that was asked for, or else the one that the data choose. */
static vr_status choose_smoother(vr_context *ctx, const vri_series *x,
                                 const vr_holt_winters_options *opt, vri_smoother *out)
{
    const int32_t asked = vri_trend_asked(opt);
    VRI_TRY(fit_smoother(ctx, x, opt, asked == VR_YES, out));
    if (asked != VR_AUTO)
        return VR_OK;

    bool needs_trend;
    VRI_TRY(vri_smoother_needs_trend(ctx, out, &needs_trend));
    return needs_trend ? fit_smoother(ctx, x, opt, true, out) : VR_OK;
}

/* The SD of error / prediction, if that has a higher normal likelihood than a constant SD. */
static double find_relative_sd(const vr_holt_winters *hw, const double *fitted,
                               const double *errors, size_t steps, double *room)
{
    double mean_log_fitted = 0;
    size_t n = 0;
    for (size_t t = 0; t < steps; t++) {
        if (isnan(errors[t]))
            continue;

        room[n++] = errors[t] / fitted[t];
        mean_log_fitted += log(fitted[t]) / hw->n;
    }

    /* The likelihood falls with the geometric mean of the SDs. A negative prediction makes it NaN.
     */
    const double relative_sd = sqrt(vri_centre_series(room, n, false, room) / (hw->n - 1));
    const bool is_more_likely = relative_sd * exp(mean_log_fitted) < hw->residual_sd;
    return is_more_likely ? relative_sd : 0;
}

/* Runs the smoother over the series, which leaves the model ready for the next value. */
static vr_status smooth(vr_context *ctx, const vri_smoother *smoother, vr_holt_winters *hw)
{
    const vri_series *x = smoother->x;
    vri_series_model *series = &hw->base.series;

    double *fitted = vri_add_track(ctx, series, "fitted", "Fitted");
    double *errors = vri_add_track(ctx, series, "residual", "Residual");
    double *levels = vri_add_track(ctx, series, "level", "Level");
    double *observed = VRI_SCRATCH(ctx, double, x->n);
    VRI_ALLOCATED(fitted && errors && levels && observed);

    vri_smoothing *now = &hw->now;
    *now = smoother->start;
    now->seasons = VRI_COPY(ctx, &series->model.pool, now->seasons, now->period);
    VRI_ALLOCATED(now->seasons);

    size_t n = 0;
    for (size_t t = smoother->first; t < x->n; t++) {
        fitted[t] = vri_smoothing_predict(now, 1, now->seasons[now->next_season]);
        errors[t] = vri_smoothing_advance(now, x->values[t]);
        levels[t] = now->level;

        if (!isnan(x->values[t])) {
            hw->rss += errors[t] * errors[t];
            observed[n++] = errors[t];
        }
    }

    hw->n = (double)n;
    hw->residual_sd = sqrt(vri_centre_series(observed, n, false, observed) / (hw->n - 1));
    if (now->multiplicative)
        hw->relative_sd = find_relative_sd(hw, fitted, errors, x->n, observed);
    return VR_OK;
}

vr_status vri_holt_winters_fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_holt_winters *hw = (vr_holt_winters *)model;
    vr_holt_winters_options *opt = (vr_holt_winters_options *)model->options;
    VRI_TRY(check_options(ctx, opt));

    /* The model's own options are saved by name, and `trend` has none. */
    if (opt->trend)
        opt->use_trend = VR_YES;

    vri_series x;
    VRI_TRY(vri_series_read(ctx, frame, 0, &x));
    VRI_TRY(vri_clock_check_period(ctx, &x.extent.clock, (size_t)opt->period));
    if (opt->seasonal == VR_SEASONALITY_MULTIPLICATIVE)
        VRI_TRY(vri_series_positive(ctx, &x, "a multiplicative model"));

    vri_smoother smoother;
    VRI_TRY(choose_smoother(ctx, &x, opt, &smoother));

    VRI_TRY(vri_forecaster_start(ctx, &hw->base, &x, opt->conf_level, INFINITY));
    hw->base.forecast = vri_holt_winters_forecast;
    return smooth(ctx, &smoother, hw);
}
