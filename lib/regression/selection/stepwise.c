/* Selection as a procedure: its options, the chosen model, and the report. */
#include "formula/terms.h"
#include "regression/selection/selection.h"

#define STEP(field, heading, kind) VRI_COLUMN(vri_selection_step, field, heading, kind)
#define AFTER(field, heading, kind) VRI_COLUMN(vr_lm_summary, field, heading, kind)
static const vri_table step_table = VRI_TABLE(
    "steps", "Steps", STEP(action, "Action", VRI_WORDS), STEP(terms, "Terms", VRI_WORDS),
    STEP(statistic, "F", VRI_STATISTIC), STEP(df, "df", VRI_COUNT), STEP(df2, "df2", VRI_COUNT),
    STEP(p_value, "p", VRI_PROBABILITY), STEP(r_squared_change, "R² change", VRI_FRACTION),
    AFTER(r_squared, "R²", VRI_FRACTION), AFTER(adjusted_r_squared, "Adj. R²", VRI_FRACTION),
    AFTER(aic, "AIC", VRI_REAL), AFTER(bic, "BIC", VRI_REAL));

#define EXCLUDED(field, heading, kind) VRI_COLUMN(vri_excluded_term, field, heading, kind)
static const vri_table excluded_table = VRI_TABLE(
    "excluded", "Excluded terms", EXCLUDED(beta, "Beta in", VRI_STATISTIC),
    EXCLUDED(partial, "Partial r", VRI_FRACTION), EXCLUDED(tolerance, "Tolerance", VRI_FRACTION),
    EXCLUDED(statistic, "F to enter", VRI_STATISTIC), EXCLUDED(df, "df", VRI_COUNT),
    EXCLUDED(p_value, "p", VRI_PROBABILITY));

static bool moves_blocks(const vr_stepwise_options *opt)
{
    return opt->method == VR_SELECTION_ENTER || opt->method == VR_SELECTION_REMOVE;
}

static vr_stepwise_options with_thresholds(const vr_model *model)
{
    vr_stepwise_options opt = *(const vr_stepwise_options *)model->options;
    opt.p_in = opt.p_in > 0 ? opt.p_in : 0.05;
    opt.p_out = opt.p_out > 0 ? opt.p_out : 0.10;
    return opt;
}

static vr_status check_options(vr_context *ctx, const vr_model *model)
{
    const vr_stepwise_options *given = model->options, opt = with_thresholds(model);
    if (opt.blocks.count && opt.method != VR_SELECTION_ENTER)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "blocks is for method=enter");
    if (moves_blocks(&opt) && opt.criterion != VR_CRITERION_P)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "enter and remove use no criterion");
    if ((given->p_in > 0 || given->p_out > 0) &&
        (moves_blocks(&opt) || opt.criterion != VR_CRITERION_P))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "p_in and p_out are for stepwise, forward and backward with criterion=p");
    if (opt.p_in >= opt.p_out &&
        (opt.method == VR_SELECTION_STEPWISE || (given->p_in > 0 && given->p_out > 0)))
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "p_in (%g) must be below p_out (%g), or a term could enter and leave in turn", opt.p_in,
            opt.p_out);
    return VR_OK;
}

/* The chosen model's sums are among the candidates', so the rows are not read again. */
static vr_status copy_sums(vr_context *ctx, const vri_candidates *c, vr_lm *lm)
{
    const vri_crossprod *all = &c->sums;
    size_t *places = VRI_SCRATCH(ctx, size_t, all->columns), count = 0;
    VRI_ALLOCATED(places);
    for (size_t j = 0; j < all->columns; j++)
        if (!j || j == c->design.p || c->model.columns[j - 1].wanted)
            places[count++] = j;
    return vri_crossprod_part(ctx, &lm->model.pool, all, places, count, &lm->sums);
}

static vr_lm_options options_of_fit(const vr_stepwise_options *opt)
{
    return (vr_lm_options){.size = sizeof(vr_lm_options),
                           .conf_level = opt->conf_level,
                           .weights = opt->weights,
                           .frequencies = opt->frequencies,
                           .covariance = opt->covariance,
                           .diagnostics = opt->diagnostics};
}

static const char *needs_rows(const void *options)
{
    const vr_lm_options of_fit = options_of_fit(options);
    return vri_lm_needs_rows(&of_fit);
}

static vr_status summarise(vr_context *ctx, const void *options, const vr_dataset **data)
{
    return vri_sums_of_matrix(ctx, ((const vr_stepwise_options *)options)->n, data);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_lm *lm = (vr_lm *)model;
    const vr_stepwise_options opt = with_thresholds(model);
    vri_candidates candidates;
    vri_selection *selection = VRI_NEW(ctx, &model->pool, vri_selection, 1);
    VRI_ALLOCATED(selection);
    VRI_TRY(check_options(ctx, model));
    VRI_TRY(vri_candidates_of(ctx, frame, opt.force, &candidates));
    VRI_TRY(vri_select(&candidates, &opt, &model->pool, selection));

    lm->selection = selection;
    lm->options = options_of_fit(&opt);
    vri_frame chosen = *frame;
    vri_design_rows rows;
    VRI_TRY(vri_lm_narrow_frame(ctx, lm, &chosen));
    if (!chosen.formula.term_count && !chosen.formula.intercept)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "no term was chosen, and with no intercept that leaves no model");
    VRI_TRY(vri_design_new(ctx, &model->pool, &chosen, 0, &lm->design));
    VRI_TRY(vri_design_rows_open(ctx, &lm->design, &chosen, &rows));
    VRI_TRY(copy_sums(ctx, &candidates, lm));
    return vri_lm_fit_sums(ctx, lm, &rows);
}

static void describe_method(vr_report *report, const vr_stepwise_options *opt)
{
    const char *const methods[] = {"stepwise", "forward", "backward", "enter", "remove"};
    const char *rule = opt->criterion == VR_CRITERION_AIC   ? ", by AIC"
                       : opt->criterion == VR_CRITERION_BIC ? ", by BIC"
                                                            : "";
    const bool by_p = !*rule && !moves_blocks(opt);
    if (by_p && opt->method != VR_SELECTION_BACKWARD)
        rule = vri_report_text(report, "; a term enters if p < %g", opt->p_in);
    if (by_p && opt->method != VR_SELECTION_FORWARD)
        rule = vri_report_text(report, "%s%s leaves if p > %g", rule, *rule ? " and" : "; a term",
                               opt->p_out);
    vri_report_lead(report, "method", "Method: %s%s", methods[opt->method], rule);
}

static vr_status report_selection(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vri_selection *s = ((const vr_lm *)model)->selection;
    const vr_stepwise_options opt = with_thresholds(model);
    describe_method(report, &opt);
    if (*s->forced)
        vri_report_lead(report, "forced", "Always in the model: %s", s->forced);
    for (size_t i = 0; i < s->step_count; i++)
        vri_report_add_row(report, &step_table, vri_report_text(report, "%zu", i + 1),
                           &s->steps[i]);
    VRI_TRY(vri_lm_report(ctx, model, report));

    bool any_waits = false;
    for (const vri_excluded_term *t = s->excluded; t < s->excluded + s->excluded_count; t++) {
        vri_report_add_row(report, &excluded_table, t->name, t);
        any_waits |= isnan(t->df);
        if (t->df == 0)
            vri_report_note(report, "aliased",
                            "%s is redundant: it is constant, or the chosen terms determine it.",
                            t->name);
    }
    if (any_waits)
        vri_report_note(report, "margins",
                        "An interaction is not tested until the terms that it contains are in.");
    if (s->would_cycle)
        vri_report_note(
            report, "cycle",
            "The search stopped where its next step would have led to an earlier model.");
    if (!s->step_count)
        vri_report_note(report, "no-steps", "No term entered or left the model.");
    else if (!moves_blocks(&opt))
        vri_report_note(report, "selected",
                        "The same rows chose the terms and test them, so the model's p-values, "
                        "intervals and R² flatter it.");
    return VR_OK;
}

static vr_status list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                            vr_dataset *out)
{
    vri_frame chosen = *frame;
    VRI_TRY(vri_lm_narrow_frame(ctx, (const vr_lm *)model, &chosen));
    return vri_lm_cases(ctx, model, &chosen, out);
}

#define T vr_stepwise_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_CHOICE(T, method, "stepwise|forward|backward|enter|remove", "how terms move"),
    VRI_CHOICE(T, criterion, "p|aic|bic", "what decides each step"),
    VRI_NUMBER(T, p_in, 0, VRI_INSIDE(0, 1), "a term enters if its p is below this; default 0.05"),
    VRI_NUMBER(T, p_out, 0, VRI_INSIDE(0, 1), "a term leaves if its p is above this; default 0.1"),
    VRI_NUMBERS(T, blocks, 0, VRI_AT_LEAST(1), "for enter: how many terms enter at each step"),
    VRI_TEXT(T, force, "terms that are always in the model"), VRI_LM_OPTIONS(T));
#undef T

static const vri_model_type model_type = {.size = sizeof(vr_lm),
                                          .fit = fit,
                                          .report = report_selection,
                                          .predict = vri_lm_predict,
                                          .cases = list_cases,
                                          .store = vri_lm_store};

const vri_procedure vri_stepwise_procedure = {
    .name = "stepwise",
    .title = "Selection of terms",
    .summary = "stepwise, forward, backward and blockwise regression",
    .usage = "'y ~ a + b + c'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .needs_rows = needs_rows,
    .summarise = summarise,
    .model = &model_type};

VRI_DEFINE_FIT(stepwise, lm)
