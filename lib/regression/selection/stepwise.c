/* Selection of terms as a procedure: its options, the linear model that it chooses, and the report.
 */
#include "formula/terms.h"
#include "regression/selection/selection.h"

#define DEFAULT_P_IN 0.05
#define DEFAULT_P_OUT 0.10

/* To its caller this is a vr_lm. */
typedef struct stepwise_model {
    vr_lm lm;
    vri_selection selection; /* empty in a loaded model */
} stepwise_model;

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

/* The option table leaves the thresholds at 0, so that one that was given can be told apart. */
static vr_stepwise_options with_thresholds(const vr_stepwise_options *given)
{
    vr_stepwise_options options = *given;
    options.p_in = given->p_in > 0 ? given->p_in : DEFAULT_P_IN;
    options.p_out = given->p_out > 0 ? given->p_out : DEFAULT_P_OUT;
    return options;
}

static bool uses_thresholds(const vr_stepwise_options *options)
{
    return options->criterion == VR_CRITERION_P && !vri_selection_moves_blocks(options);
}

static vr_status check_options(vr_context *ctx, const vr_stepwise_options *given)
{
    const vr_stepwise_options options = with_thresholds(given);
    const bool has_p_in = given->p_in > 0;
    const bool has_p_out = given->p_out > 0;

    if (options.blocks.count && options.method != VR_SELECTION_ENTER)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "blocks is for method=enter");

    if (vri_selection_moves_blocks(&options) && options.criterion != VR_CRITERION_P)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "enter and remove use no criterion");

    if ((has_p_in || has_p_out) && !uses_thresholds(&options))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "p_in and p_out are for stepwise, forward and backward with criterion=p");

    const bool both_matter = options.method == VR_SELECTION_STEPWISE || (has_p_in && has_p_out);
    if (both_matter && options.p_in >= options.p_out)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "p_in (%g) must be below p_out (%g), or a term could enter and leave in turn",
            options.p_in, options.p_out);
    return VR_OK;
}

static vr_lm_options lm_options_of(const vr_stepwise_options *options)
{
    return (vr_lm_options){
        .size = sizeof(vr_lm_options),
        .conf_level = options->conf_level,
        .weights = options->weights,
        .frequencies = options->frequencies,
        .covariance = options->covariance,
        .diagnostics = options->diagnostics,
    };
}

static const char *needs_rows(const void *options)
{
    const vr_lm_options lm_options = lm_options_of(options);
    return vri_lm_needs_rows(&lm_options);
}

/* The chosen model's sums are among the candidates', so the rows are not read again. */
static vr_status copy_sums(vr_context *ctx, const vri_candidates *candidates, vr_lm *lm)
{
    const vri_crossprod *all = &candidates->sums;
    const size_t response = candidates->design.p;
    size_t *columns = VRI_SCRATCH(ctx, size_t, all->columns);
    VRI_ALLOCATED(columns);

    size_t count = 0;
    columns[count++] = 0; /* the constant */
    for (size_t j = 1; j < response; j++)
        if (candidates->model.columns[j - 1].wanted)
            columns[count++] = j;
    columns[count++] = response;

    return vri_crossprod_part(ctx, &lm->model.pool, all, columns, count, &lm->sums);
}

static vr_status fit_chosen_terms(vr_context *ctx, const vri_frame *frame,
                                  const vri_candidates *candidates, vr_lm *lm)
{
    vri_frame narrowed = *frame;
    VRI_TRY(vri_lm_narrow_frame(ctx, lm, &narrowed));
    if (!narrowed.formula.term_count && !narrowed.formula.intercept)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "no term was chosen, and with no intercept that leaves no model");

    VRI_TRY(vri_design_new(ctx, &lm->model.pool, &narrowed, 0, &lm->design));
    VRI_TRY(copy_sums(ctx, candidates, lm));
    return vri_lm_fit_sums(ctx, lm, &narrowed);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    stepwise_model *stepwise = (stepwise_model *)model;
    const vr_stepwise_options options = with_thresholds(model->options);
    VRI_TRY(check_options(ctx, model->options));

    vri_candidates candidates;
    VRI_TRY(vri_candidates_of(ctx, frame, options.force, &candidates));
    VRI_TRY(vri_select(&candidates, &options, &model->pool, &stepwise->selection));

    vr_lm *lm = &stepwise->lm;
    lm->options = lm_options_of(&options);
    lm->has_term = stepwise->selection.chosen;
    lm->formula_term_count = candidates.design.term_count;
    return fit_chosen_terms(ctx, frame, &candidates, lm);
}

/* What decides each step, as words to follow the method's name. */
static const char *describe_rule(vr_report *report, const vr_stepwise_options *options)
{
    if (options->criterion == VR_CRITERION_AIC)
        return ", by AIC";
    if (options->criterion == VR_CRITERION_BIC)
        return ", by BIC";

    switch (options->method) {
    case VR_SELECTION_STEPWISE:
        return vri_report_text(report, "; a term enters if p < %g and leaves if p > %g",
                               options->p_in, options->p_out);
    case VR_SELECTION_FORWARD:
        return vri_report_text(report, "; a term enters if p < %g", options->p_in);
    case VR_SELECTION_BACKWARD:
        return vri_report_text(report, "; a term leaves if p > %g", options->p_out);
    default:
        return "";
    }
}

#define METHOD_NAMES "stepwise|forward|backward|enter|remove"

static void add_steps(const vri_selection *selection, const vr_stepwise_options *options,
                      vr_report *report)
{
    const vri_span method = vri_choice_name(METHOD_NAMES, options->method);
    vri_report_lead(report, "method", "Method: %.*s%s", VRI_QUOTED(method),
                    describe_rule(report, options));

    if (*selection->forced_names)
        vri_report_lead(report, "forced", "Always in the model: %s", selection->forced_names);

    for (size_t i = 0; i < selection->step_count; i++) {
        const char *label = vri_report_text(report, "%zu", i + 1);
        vri_report_add_row(report, &step_table, label, &selection->steps[i]);
    }
}

static void add_excluded(const vri_selection *selection, vr_report *report)
{
    bool one_lacks_margins = false;

    for (size_t i = 0; i < selection->excluded_count; i++) {
        const vri_excluded_term *term = &selection->excluded[i];
        vri_report_add_row(report, &excluded_table, term->name, term);

        if (isnan(term->df))
            one_lacks_margins = true;
        if (term->df == 0)
            vri_report_note(report, "aliased",
                            "%s is redundant: it is constant, or the chosen terms determine it.",
                            term->name);
    }

    if (one_lacks_margins)
        vri_report_note(report, "margins",
                        "An interaction is not tested until the terms that it contains are in.");
}

static vr_status report_selection(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vri_selection *selection = &((const stepwise_model *)model)->selection;
    const vr_stepwise_options options = with_thresholds(model->options);

    add_steps(selection, &options, report);
    VRI_TRY(vri_lm_report(ctx, model, report));
    add_excluded(selection, report);

    if (selection->would_cycle)
        vri_report_note(
            report, "cycle",
            "The search stopped where its next step would have led to an earlier model.");

    if (!selection->step_count)
        vri_report_note(report, "no-steps", "No term entered or left the model.");
    else if (!vri_selection_moves_blocks(&options))
        vri_report_note(report, "selected",
                        "The same rows chose the terms and test them, so the model's p-values, "
                        "intervals and R² flatter it.");
    return VR_OK;
}

static void get_estimates(const vr_model *model, struct vri_estimates *out)
{
    const vr_stepwise_options *options = model->options;
    vri_lm_estimates(model, options->conf_level, out);
}

#define T vr_stepwise_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_CHOICE(T, method, METHOD_NAMES, "how terms move"),
    VRI_CHOICE(T, criterion, "p|aic|bic", "what decides each step"),
    VRI_NUMBER(T, p_in, 0, VRI_INSIDE(0, 1), "a term enters if its p is below this; default 0.05"),
    VRI_NUMBER(T, p_out, 0, VRI_INSIDE(0, 1), "a term leaves if its p is above this; default 0.1"),
    VRI_NUMBERS(T, blocks, 0, VRI_AT_LEAST(1), "for enter: how many terms enter at each step"),
    VRI_TEXT(T, force, "terms that are always in the model"), VRI_LM_OPTIONS(T));
#undef T

static const vri_model_type model_type = {
    .handle = "lm",
    .size = sizeof(stepwise_model),
    .fit = fit,
    .report = report_selection,
    .predict = vri_lm_predict,
    .cases = vri_lm_cases,
    .estimates = get_estimates,
    .require_comparable = vri_lm_require_comparable,
    .store = vri_lm_store,
};

const vri_procedure vri_stepwise_procedure = {
    .name = "stepwise",
    .title = "Selection of terms",
    .summary = "stepwise, forward, backward and blockwise regression",
    .usage = "'y ~ a + b + c'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .needs_rows = needs_rows,
    .model = &model_type,
};

VRI_DEFINE_FIT(stepwise, lm)
