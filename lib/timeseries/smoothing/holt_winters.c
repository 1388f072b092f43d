/* Winters (1960), "Forecasting sales by exponentially weighted moving averages". */
#include "timeseries/smoothing/holt_winters.h"

#include <string.h>

#include "kernel/optimise/bfgs.h"

enum { ALPHA, BETA, GAMMA, WEIGHTS = VRI_SMOOTHING_WEIGHTS };

static double predict(const vri_smoothing *s, size_t ahead, double season)
{
    const double line = s->level + (double)ahead * s->slope;
    return s->multiplicative ? line * season : line + season;
}

/* Returns the one-step error. A gap is taken to be just as predicted. */
static double advance(vri_smoothing *s, double x)
{
    double *season = &s->seasons[s->next_season];
    const double error = x - predict(s, 1, *season);
    s->next_season = s->next_season + 1 == s->period ? 0 : s->next_season + 1;
    s->level += s->slope;
    s->gaps = isnan(x) ? s->gaps + 1 : 0;
    if (isnan(x))
        return error;
    const double change = s->weights[ALPHA] * (s->multiplicative ? error / *season : error);
    s->level += change;
    s->slope += s->weights[BETA] * change;
    *season += s->weights[GAMMA] * ((s->multiplicative ? x / s->level : x - s->level) - *season);
    return error;
}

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
        const double expected = predict(s, h, s->seasons[season]);
        double variance = error_sd(model, expected) * error_sd(model, expected);
        for (size_t j = 1, earlier = season; j < h + s->gaps; j++) {
            earlier = (earlier ? earlier : s->period) - 1;
            double by_level = w[ALPHA] * (1 + (double)j * w[BETA]);
            double by_season = earlier == season ? w[GAMMA] * (1 - w[ALPHA]) : 0;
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

typedef struct problem {
    const vri_series *x;
    vri_smoothing start, trial;
    size_t first;                     /* the first step that is predicted */
    size_t estimated[WEIGHTS], count; /* the weights that were not given */
} problem;

/* With seasons, a line through the moving means of two periods, and the seasons about them. */
static vr_status find_start(vr_context *ctx, const vr_holt_winters_options *opt, problem *p)
{
    vri_smoothing *s = &p->start;
    const double *x = p->x->values;
    const size_t needed = opt->seasonal ? 2 * s->period : 1 + (opt->trend != 0);
    p->first = opt->seasonal ? s->period : needed;
    VRI_TRY(vri_series_varies(ctx, p->x, vri_max_size(needed, p->first + 2),
                              opt->seasonal ? "this period" : "smoothing"));
    for (size_t t = 0; t < needed; t++)
        if (isnan(x[t]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' has a gap in its first %zu steps, from which smoothing "
                            "starts; begin later, or use arima",
                            p->x->name, needed);
    double *trend = VRI_SCRATCH(ctx, double, needed);
    s->seasons = VRI_SCRATCH(ctx, double, needed);
    VRI_ALLOCATED(trend && s->seasons);
    if (!opt->seasonal) {
        s->level = x[needed - 1], s->slope = x[needed - 1] - x[0];
        return VR_OK;
    }
    VRI_TRY(vri_classical_components(ctx, x, needed, s->period, s->multiplicative,
                                     (vri_components){trend, s->seasons}));
    const size_t skipped = s->period / 2, count = needed - 2 * skipped;
    const double m = (double)count, middle = (m + 1) / 2;
    double mean = 0, slope = 0;
    for (size_t k = 0; k < count; k++) {
        const double value = trend[skipped + k] - trend[skipped];
        mean += value / m;
        slope += ((double)k + 1 - middle) * value * 12 / (m * (m * m - 1));
    }
    s->level = trend[skipped] + mean - slope * middle, s->slope = opt->trend ? slope : 0;
    return VR_OK;
}

static void restart(problem *p, const double *estimates)
{
    double *seasons = p->trial.seasons;
    p->trial = p->start;
    p->trial.seasons = memcpy(seasons, p->start.seasons, p->start.period * sizeof *seasons);
    for (size_t j = 0; j < p->count; j++)
        p->trial.weights[p->estimated[j]] = estimates[j];
}

static double log_squared_error(const double *estimates, void *user)
{
    problem *p = user;
    const double range = p->x->greatest - p->x->least;
    double sum = 0;
    restart(p, estimates);
    for (size_t t = p->first; t < p->x->n; t++) {
        const double error = advance(&p->trial, p->x->values[t]) / range;
        sum += isnan(p->x->values[t]) ? 0 : error * error;
    }
    return log(sum + 1e-24); /* an exact fit is flat, and not a pit of rounding errors */
}

/* The squared error often has several minima. */
static vr_status estimate(vr_context *ctx, problem *p, double *best)
{
    static const double starts[][WEIGHTS] = {{0.3, 0.1, 0.1},  {0.8, 0.02, 0.6},
                                             {0.05, 0.6, 0.4}, {0.8, 0.8, 0.05},
                                             {0.3, 0.02, 0.9}, {0.02, 0.02, 0.02}};
    static const double zeros[WEIGHTS], ones[] = {1, 1, 1};
    const vri_objective objective = {p->count, log_squared_error, p, .lower = zeros, .upper = ones};
    double least = INFINITY;
    for (size_t k = 0; k < VRI_COUNT_OF(starts); k++) {
        double trial[WEIGHTS] = {0};
        vri_minimum found;
        for (size_t j = 0; j < p->count; j++)
            trial[j] = starts[k][p->estimated[j]];
        VRI_TRY(vri_minimise(ctx, &objective, trial, &found));
        if (found.converged && found.value < least - 1e-10) {
            least = found.value;
            memcpy(best, trial, sizeof trial);
        }
    }
    if (isinf(least))
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "the smoothing of '%.120s' did not converge; try other weights",
                        p->x->name);
    return VR_OK;
}

static vr_status read_options(vr_context *ctx, const vr_holt_winters_options *opt, problem *p)
{
    if (opt->seasonal && !opt->period)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a seasonal model needs the option 'period'");
    if (!opt->seasonal && (opt->period || opt->gamma.count))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option '%s' needs seasonal=additive or seasonal=multiplicative",
                        opt->period ? "period" : "gamma");
    if (!opt->trend && opt->beta.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'beta' needs the option 'trend'");
    const vr_numbers given[] = {opt->alpha, opt->beta, opt->gamma};
    const bool used[] = {true, opt->trend, opt->seasonal};
    for (size_t j = 0; j < WEIGHTS; j++)
        if (given[j].count)
            p->start.weights[j] = given[j].values[0];
        else if (used[j])
            p->estimated[p->count++] = j;
    p->start.period = opt->seasonal ? (size_t)opt->period : 1;
    p->start.multiplicative = opt->seasonal == VR_SEASONALITY_MULTIPLICATIVE;
    return VR_OK;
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

static vr_status smooth(vr_context *ctx, const problem *p, vr_holt_winters *hw)
{
    const vri_series *x = p->x;
    double *fitted = vri_add_track(ctx, &hw->base.series, "fitted", "Fitted");
    double *errors = vri_add_track(ctx, &hw->base.series, "residual", "Residual");
    double *levels = vri_add_track(ctx, &hw->base.series, "level", "Level");
    double *observed = VRI_SCRATCH(ctx, double, x->n);
    VRI_ALLOCATED(fitted && errors && levels && observed);
    size_t n = 0;
    hw->now = p->trial;
    for (size_t t = p->first; t < x->n; t++) {
        fitted[t] = predict(&hw->now, 1, hw->now.seasons[hw->now.next_season]);
        errors[t] = advance(&hw->now, x->values[t]);
        levels[t] = hw->now.level;
        if (!isnan(x->values[t]))
            hw->rss += errors[t] * errors[t], observed[n++] = errors[t];
    }
    hw->n = (double)n;
    hw->residual_sd = sqrt(vri_centre_series(observed, n, false, observed) / (hw->n - 1));
    if (hw->now.multiplicative)
        hw->relative_sd = find_relative_sd(hw, fitted, errors, x->n, observed);
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_holt_winters *hw = (vr_holt_winters *)model;
    const vr_holt_winters_options *opt = model->options;
    vri_series x;
    problem p = {.x = &x};
    double estimates[WEIGHTS] = {0};
    VRI_TRY(read_options(ctx, opt, &p));
    VRI_TRY(vri_series_read(ctx, frame, 0, &x));
    VRI_TRY(vri_clock_check_period(ctx, &x.extent.clock, (size_t)opt->period));
    if (p.start.multiplicative)
        VRI_TRY(vri_series_positive(ctx, &x, "a multiplicative model"));
    VRI_TRY(find_start(ctx, opt, &p));
    p.trial.seasons = VRI_NEW(ctx, &model->pool, double, p.start.period);
    VRI_ALLOCATED(p.trial.seasons);
    VRI_TRY(estimate(ctx, &p, estimates));
    restart(&p, estimates);
    VRI_TRY(vri_forecaster_start(ctx, &hw->base, &x, opt->conf_level, INFINITY));
    hw->base.forecast = vri_holt_winters_forecast;
    return smooth(ctx, &p, hw);
}

#define COLUMN(field, heading, kind) VRI_COLUMN(vr_holt_winters, field, heading, kind)
static const vri_table fit_table =
    VRI_TABLE("fit", "One-step errors", COLUMN(n, "N", VRI_COUNT),
              COLUMN(rss, "Sum of squares", VRI_REAL), COLUMN(residual_sd, "SD", VRI_REAL));
static const vri_table weight_table =
    VRI_TABLE("coefficients", "Smoothing weights", {"estimate", "Estimate", VRI_FRACTION, 0});
static const vri_table state_table = VRI_TABLE(
    "state", "Final state, with seasons from the next step", {"estimate", "Estimate", VRI_REAL, 0});

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_holt_winters *hw = (const vr_holt_winters *)model;
    const vr_holt_winters_options *opt = model->options;
    const vri_smoothing *s = &hw->now;
    const char *const seasons[] = {"no", "additive", "multiplicative"};
    vri_report_extent(report, &hw->base.series.extent);
    vri_report_lead(report, "model", "Model: %s trend and %s seasons",
                    opt->trend ? "a linear" : "no", seasons[opt->seasonal]);
    if (hw->relative_sd)
        vri_report_note(report, "errors",
                        "Errors grow with the series, so intervals take their SD to be %.3g%% of "
                        "the prediction.",
                        100 * hw->relative_sd);
    vri_report_add_row(report, &weight_table, "alpha", &s->weights[ALPHA]);
    vri_report_add_row(report, &fit_table, "", hw);
    vri_report_add_row(report, &state_table, "level", &s->level);
    if (opt->trend) {
        vri_report_add_row(report, &weight_table, "beta", &s->weights[BETA]);
        vri_report_add_row(report, &state_table, "slope", &s->slope);
    }
    if (opt->seasonal)
        vri_report_add_row(report, &weight_table, "gamma", &s->weights[GAMMA]);
    else
        vri_report_retitle(report, "state", NULL, "Final state");
    for (size_t k = 0; opt->seasonal && k < s->period; k++)
        vri_report_add_row(report, &state_table, vri_report_text(report, "season %zu", k + 1),
                           &s->seasons[(s->next_season + k) % s->period]);
    return vri_report_forecasts(ctx, &hw->base, (size_t)opt->horizon, report);
}

#define WEIGHT(field, part)                                                                        \
    VRI_NUMBERS(vr_holt_winters_options, field, 1, VRI_BETWEEN(0, 1),                              \
                "the smoothing weight of the " part "; by default, estimated")
static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_holt_winters_options, VRI_FLAG(vr_holt_winters_options, trend, "smooth a slope too"),
    VRI_CHOICE(vr_holt_winters_options, seasonal, "none|additive|multiplicative",
               "how seasons act on the level"),
    VRI_PERIOD(vr_holt_winters_options), WEIGHT(alpha, "level"), WEIGHT(beta, "slope"),
    WEIGHT(gamma, "seasons"), VRI_HORIZON(vr_holt_winters_options),
    VRI_CONF_LEVEL(vr_holt_winters_options), VRI_TIME_ROW(vr_holt_winters_options),
    VRI_FILTER(vr_holt_winters_options));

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
    advance(&model->now, value);
    model->base.steps++;
    return VR_OK;
}

vr_status vr_holt_winters_forecast(vr_context *ctx, const vr_holt_winters *model, size_t horizon,
                                   vr_forecast *forecasts)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    return vri_holt_winters_forecast(ctx, (const vri_forecaster *)model, horizon, forecasts);
}
