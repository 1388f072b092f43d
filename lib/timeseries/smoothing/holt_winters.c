/* Winters (1960), "Forecasting sales by exponentially weighted moving averages". */
#include "timeseries/smoothing/holt_winters.h"

/* The SD of the one-step error at a step with this prediction. */
static double error_sd(const vr_holt_winters *model, double prediction)
{
    return model->relative_sd ? model->relative_sd * fabs(prediction) : model->residual_sd;
}

/* Yar and Chatfield (1990), and Chatfield and Yar (1991): each error to come moves the level, the
 * slope and its own season, and so the forecasts that follow it. */
vr_status vri_holt_winters_forecast(vr_context *ctx, const vri_forecaster *self, size_t horizon,
                                    vr_forecast *out)
{
    VRI_TRY(vri_check_forecast(ctx, self, horizon, out));
    const vr_holt_winters *model = (const vr_holt_winters *)self;
    const vri_smoothing *s = &model->now;
    const double *w = s->weights;
    if (horizon && s->gaps > VRI_MAX_HORIZON)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "there has been no value for over %d steps; forecasts resume with the next",
                        VRI_MAX_HORIZON);
    for (size_t h = 1; h <= horizon; h++) {
        const size_t season = (s->next_season + h - 1) % s->period;
        const double level = s->level + (double)h * s->slope;
        const double expected = vri_smoothing_predict(s, h, s->seasons[season]);
        double variance = error_sd(model, expected) * error_sd(model, expected);
        for (size_t j = 1, earlier = season; j < h + s->gaps; j++) {
            earlier = (earlier ? earlier : s->period) - 1;
            double by_level = w[VRI_ALPHA] * (1 + (double)j * w[VRI_BETA]);
            double by_season = earlier == season ? w[VRI_GAMMA] * (1 - w[VRI_ALPHA]) : 0;
            const double earlier_level = level - (double)j * s->slope;
            if (s->multiplicative) {
                by_level *= s->seasons[season] / s->seasons[earlier];
                by_season *= by_season ? level / earlier_level : 0;
            }
            const double effect =
                (by_level + by_season) * error_sd(model, earlier_level * s->seasons[earlier]);
            variance += effect * effect;
        }
        out[h - 1] = vri_forecast_of(self, expected, sqrt(variance));
    }
    return VR_OK;
}

/* What the caller said of the trend, as a vr_switch. A weight for the slope asks for one. */
static int32_t trend_asked(const vr_holt_winters_options *opt)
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
    const int32_t asked = trend_asked(opt);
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
    double log_size = 0;
    size_t n = 0;
    for (size_t t = 0; t < steps; t++)
        if (!isnan(errors[t]))
            room[n++] = errors[t] / fitted[t], log_size += log(fitted[t]) / hw->n;
    const double sd = sqrt(vri_centre_series(room, n, false, room) / (hw->n - 1));
    return sd * exp(log_size) < hw->residual_sd ? sd : 0; /* 0 too after a negative prediction */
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

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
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

#define COLUMN(field, heading, kind) VRI_COLUMN(vr_holt_winters, field, heading, kind)
static const vri_table fit_table =
    VRI_TABLE("fit", "One-step errors", COLUMN(n, "N", VRI_COUNT),
              COLUMN(rss, "Sum of squares", VRI_REAL), COLUMN(residual_sd, "SD", VRI_REAL));
static const vri_table weight_table =
    VRI_TABLE("coefficients", "Smoothing weights", {"estimate", "Estimate", VRI_FRACTION, 0});
static const vri_table state_table = VRI_TABLE(
    "state", "Final state, with seasons from the next step", {"estimate", "Estimate", VRI_REAL, 0});

/* A trend that the data chose shows in the state: without one, the slope is 0 and stays so. */
static bool has_trend(const vr_holt_winters *hw)
{
    const bool was_asked = trend_asked(hw->base.series.model.options) == VR_YES;
    return was_asked || hw->now.slope != 0 || hw->now.weights[VRI_BETA] != 0;
}

static void report_seasons(const vri_smoothing *s, vr_report *report)
{
    vri_report_add_row(report, &weight_table, "gamma", &s->weights[VRI_GAMMA]);

    for (size_t k = 0; k < s->period; k++)
        vri_report_add_row(report, &state_table, vri_report_text(report, "season %zu", k + 1),
                           &s->seasons[(s->next_season + k) % s->period]);
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    static const char *const seasons[] = {"no", "additive", "multiplicative"};
    const vr_holt_winters *hw = (const vr_holt_winters *)model;
    const vr_holt_winters_options *opt = model->options;
    const vri_smoothing *s = &hw->now;

    vri_report_extent(report, &hw->base.series.extent);
    vri_report_lead(report, "model", "Model: %s trend and %s seasons",
                    has_trend(hw) ? "a linear" : "no", seasons[opt->seasonal]);

    if (has_trend(hw) && trend_asked(opt) == VR_AUTO)
        vri_report_note(report, "trend",
                        "The trend was chosen from the data; trend=false leaves it out.");
    if (hw->relative_sd)
        vri_report_note(report, "errors",
                        "Errors grow with the series, so intervals take their SD to be %.3g%% of "
                        "the prediction.",
                        100 * hw->relative_sd);

    vri_report_add_row(report, &weight_table, "alpha", &s->weights[VRI_ALPHA]);
    vri_report_add_row(report, &fit_table, "", hw);
    vri_report_add_row(report, &state_table, "level", &s->level);

    if (has_trend(hw)) {
        vri_report_add_row(report, &weight_table, "beta", &s->weights[VRI_BETA]);
        vri_report_add_row(report, &state_table, "slope", &s->slope);
    }

    if (opt->seasonal)
        report_seasons(s, report);
    else
        vri_report_retitle(report, "state", NULL, "Final state");

    return vri_report_forecasts(ctx, &hw->base, (size_t)opt->horizon, report);
}

#define WEIGHT(field, part)                                                                        \
    VRI_NUMBERS(vr_holt_winters_options, field, 1, VRI_BETWEEN(0, 1),                              \
                "the smoothing weight of the " part "; by default, estimated")

/* In C, `trend` is a flag that cannot say no. So the option of that name sets `use_trend`. */
static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_holt_winters_options,
    {.name = "trend",
     .offset = offsetof(vr_holt_winters_options, use_trend),
     .type = VRI_OPTION_SWITCH,
     .help = "smooth a slope too; by default, chosen from the data"},
    VRI_CHOICE(vr_holt_winters_options, seasonal, "none|additive|multiplicative",
               "how seasons act on the level"),
    VRI_PERIOD(vr_holt_winters_options), WEIGHT(alpha, "level"), WEIGHT(beta, "slope"),
    WEIGHT(gamma, "seasons"), VRI_HORIZON(vr_holt_winters_options),
    VRI_CONF_LEVEL(vr_holt_winters_options), VRI_TIME_ROW(vr_holt_winters_options),
    VRI_FILTER(vr_holt_winters_options), VRI_C_ONLY(vr_holt_winters_options, trend));

static const vri_model_type model_type = {.size = sizeof(vr_holt_winters),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = vri_series_predict,
                                          .cases = vri_series_cases,
                                          .store = vri_holt_winters_store,
                                          .updates = true};

const vri_procedure vri_holt_winters_procedure = {.name = "holt-winters",
                                                  .title = "Exponential smoothing",
                                                  .summary =
                                                      "exponential smoothing and its forecasts",
                                                  .usage = "'x'",
                                                  .options = &option_rows,
                                                  .shapes = VRI_ONE,
                                                  .keeps_missing = true,
                                                  .model = &model_type};

VRI_DEFINE_HANDLE(holt_winters)
VRI_DEFINE_ROWS(holt_winters, predict)
VRI_DEFINE_ROWS(holt_winters, cases)

vr_status vr_holt_winters_fit_array(vr_context *ctx, const double *x, size_t n,
                                    const vr_holt_winters_options *options, vr_holt_winters **model)
{
    return vri_series_fit(ctx, &vri_holt_winters_procedure, x, n, options, model);
}

vr_status vr_holt_winters_update(vr_context *ctx, vr_holt_winters *model, double value)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_TRY(vri_check_update(ctx, model, value));
    if (model->now.multiplicative && value <= 0)
        return vri_fail(ctx, VR_ERROR_DATA, "a multiplicative model needs positive values, not %g",
                        value);
    vri_smoothing_advance(&model->now, value);
    model->base.steps++;
    return VR_OK;
}

vr_status vr_holt_winters_forecast(vr_context *ctx, const vr_holt_winters *model, size_t horizon,
                                   vr_forecast *forecasts)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    return vri_holt_winters_forecast(ctx, (const vri_forecaster *)model, horizon, forecasts);
}
