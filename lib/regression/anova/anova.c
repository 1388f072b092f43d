/* The procedure `anova`: analysis of variance and covariance, after Searle (1971), "Linear Models".
 * This file checks the request, and calls the parts in the order of the report. */
#include "analysis/analysis.h"
#include "formula/labelled.h"
#include "regression/anova/checks.h"
#include "regression/anova/effects.h"
#include "regression/anova/means_table.h"
#include "regression/anova/observed.h"
#include "regression/anova/repeated_measures.h"

enum { MOST_COVARIATES_NAMED = 20 };

static bool has_factor_as_main_effect(const vri_formula *formula)
{
    for (size_t t = 0; t < formula->term_count; t++) {
        const vri_term *term = &formula->terms[t];
        if (term->order == 1 && formula->variables[term->variables[0]].is_factor)
            return true;
    }
    return false;
}

static vr_status check_request(vr_context *ctx, const vri_formula *formula,
                               const vr_anova_options *options)
{
    if (!formula->term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "anova needs a term to test, as in 'y ~ g'");

    if (options->post_hoc != VR_POST_HOC_NONE && !has_factor_as_main_effect(formula))
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "post_hoc compares the levels of a factor, and no term is one; write "
                        "factor(g) if the numbers in g stand for groups");

    const bool is_one_way = formula->term_count == 1 && !options->subject && !options->weights;
    if (options->post_hoc == VR_POST_HOC_GAMES_HOWELL && !is_one_way)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "games-howell compares the groups of one factor alone, with no other term, "
                        "subject or weights; use another post_hoc method");
    return VR_OK;
}

/* Codes such as 1, 2 and 3 are often meant as groups, so the report says how they were taken. */
static void name_covariates(vr_report *report, const vri_formula *formula)
{
    const char *list = "";
    size_t named = 0;

    for (size_t v = formula->response_count; v < formula->variable_count; v++) {
        const vri_variable *variable = &formula->variables[v];
        if (variable->is_factor)
            continue;

        if (named == MOST_COVARIATES_NAMED) {
            list = vri_report_text(report, "%s, ...", list);
            break;
        }
        list = vri_report_text(report, "%s%s%s", list, named ? ", " : "", variable->name);
        named++;
    }

    if (named)
        vri_report_lead(report, "covariates", "Covariates: %s (factor() makes groups of numbers)",
                        list);
}

static vr_status add_marginal_means(vri_anova_call *call, const vri_sums_of_squares *model)
{
    const vri_design *design = &model->design;
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_design_term *term = &design->terms[t];
        if (!vri_anova_has_means(design, &term->term))
            continue;

        const vri_margin margin = {.name = term->name, .term = term->term, .between = term->term};
        VRI_TRY(vri_anova_add_means(call, model, &margin));
    }
    return VR_OK;
}

/* The analysis of rows that are independent of one another. */
static vr_status analyse_independent(vri_anova_call *call, const vri_frame *frame)
{
    vri_sums_of_squares model;
    VRI_TRY(vri_sums_of_squares_of(call->ctx, frame, call->options->type, &model));
    call->total_sum_sq = VRI_AT(model.total.sums, 0, 0);
    vri_anova_add_model(call, &model);

    vri_cells cells;
    VRI_TRY(vri_cells_of(call->ctx, &model.rows, &cells));
    if (cells.factor_count && !frame->weights)
        VRI_TRY(vri_anova_describe_cells(call, &model, &cells));
    VRI_TRY(vri_anova_check_assumptions(call, &model, &cells));

    return add_marginal_means(call, &model);
}

static vr_status run(vr_context *ctx, const vri_frame *given, const void *options,
                     vr_report *report)
{
    vri_anova_call call = {
        .ctx = ctx,
        .options = options,
        .report = report,
        .results = VRI_NEW(ctx, &report->pool, vri_anova_results, 1),
    };
    VRI_ALLOCATED(call.results);
    report->results = call.results;

    vri_frame frame;
    VRI_TRY(vri_frame_with_labelled_factors(ctx, given, &frame));
    VRI_TRY(check_request(ctx, &frame.formula, call.options));

    name_covariates(report, &frame.formula);
    if (call.options->weights)
        vri_report_lead(report, "weights", "Weights: %s", call.options->weights);

    if (call.options->subject)
        VRI_TRY(vri_anova_repeated(&call, &frame));
    else
        VRI_TRY(analyse_independent(&call, &frame));

    if (call.has_unknown_means)
        vri_report_note(report, "not-estimable",
                        "A marginal mean is blank if it needs an empty cell or an aliased term.");
    return VR_OK;
}

/* clang-format off */
static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_anova_options,
    VRI_INTEGER(vr_anova_options, type, 0, VRI_BETWEEN(1, 3),
                "the type of sums of squares: by default 3, or 2 if a cell is empty"),
    VRI_CHOICE(vr_anova_options, post_hoc,
               "none|tukey|scheffe|bonferroni|holm|games-howell|dunnett",
               "compare the marginal means of each factor"),
    VRI_VARIABLE(vr_anova_options, subject, "for repeated measures: whose row it is"),
    VRI_CONF_LEVEL(vr_anova_options),
    VRI_WEIGHTS(vr_anova_options),
    VRI_FREQUENCIES(vr_anova_options),
    VRI_FILTER(vr_anova_options),
    VRI_REFERENCE(vr_anova_options));
/* clang-format on */

const vri_procedure vri_anova_procedure = {
    .name = "anova",
    .title = "Analysis of variance",
    .summary = "analysis of variance and covariance; repeated measures",
    .usage = "'y ~ a * b + x'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .run = run,
};

vr_status vr_anova(vr_context *ctx, const vr_dataset *data, const char *formula,
                   const vr_anova_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_anova_procedure, data, formula, options, report);
}
