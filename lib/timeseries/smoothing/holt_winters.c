/* The procedure `holt-winters`: the report, updates and saved records of exponential smoothing.
 */
#include "timeseries/smoothing/holt_winters.h"

#include "model/estimates.h"
#include "model/saving.h"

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
    const bool was_asked = vri_trend_asked(hw->base.series.model.options) == VR_YES;
    return was_asked || hw->now.slope != 0 || hw->now.weights[VRI_BETA] != 0;
}

static double weight_at(const vr_model *model, size_t place)
{
    const vr_holt_winters *hw = (const vr_holt_winters *)model;
    const bool skips_beta = place == VRI_BETA && !has_trend(hw);

    return hw->now.weights[skips_beta ? VRI_GAMMA : place];
}

/* The coefficients are the weights in use, which have no standard errors and no likelihood. */
static void estimates(const vr_model *model, vri_estimates *out)
{
    static const char *const with_trend[] = {"alpha", "beta", "gamma"};
    static const char *const without_trend[] = {"alpha", "gamma"};
    const vr_holt_winters *hw = (const vr_holt_winters *)model;
    const vr_holt_winters_options *opt = model->options;

    out->count = 1 + (has_trend(hw) ? 1 : 0) + (opt->seasonal ? 1 : 0);
    out->names = has_trend(hw) ? with_trend : without_trend;
    out->estimate = weight_at;

    out->df = INFINITY;
    out->conf_level = hw->base.conf_level;
    out->critical = hw->base.critical;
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

    if (has_trend(hw) && vri_trend_asked(opt) == VR_AUTO)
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

static vr_status store_smoothing(vri_store *store, vri_smoothing *s)
{
    VRI_TRY(vri_store_in_place(store, "weights", s->weights, VRI_SMOOTHING_WEIGHTS));
    VRI_TRY(vri_store_number(store, "level", &s->level));
    VRI_TRY(vri_store_number(store, "slope", &s->slope));

    VRI_TRY(vri_store_flag(store, "is_multiplicative", &s->multiplicative));
    VRI_TRY(vri_store_count(store, "period", &s->period, 1, VRI_MAX_PERIOD));
    VRI_TRY(vri_store_numbers(store, "seasons", &s->seasons, s->period));
    VRI_TRY(vri_store_count(store, "next_season", &s->next_season, 0, s->period - 1));
    return vri_store_tally(store, "gaps_since_value", &s->gaps);
}

static vr_status store_model(vri_store *store, vr_model *model)
{
    vr_holt_winters *hw = (vr_holt_winters *)model;

    VRI_TRY(vri_store_forecaster(store, &hw->base, vri_holt_winters_forecast));
    VRI_TRY(VRI_STORE_FIELDS(store, "errors", vr_holt_winters, hw, n, relative_sd));
    return store_smoothing(store, &hw->now);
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

static const vri_model_type model_type = {
    .handle = "holt_winters",
    .size = sizeof(vr_holt_winters),
    .fit = vri_holt_winters_fit,
    .report = describe,
    .predict = vri_series_predict,
    .cases = vri_series_cases,
    .estimates = estimates,
    .store = store_model,
    .updates = true,
};

const vri_procedure vri_holt_winters_procedure = {
    .name = "holt-winters",
    .title = "Exponential smoothing",
    .summary = "exponential smoothing and its forecasts",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .keeps_missing = true,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(holt_winters)
VRI_DEFINE_LOADING(holt_winters, &vri_holt_winters_procedure)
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
    VRI_REQUIRE_KIND(ctx, model, holt_winters);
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
    VRI_REQUIRE_KIND(ctx, model, holt_winters);
    return vri_holt_winters_forecast(ctx, (const vri_forecaster *)model, horizon, forecasts);
}
