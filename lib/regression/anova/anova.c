/* Analysis of variance and covariance: the table of effects. */
#include "regression/anova/anova.h"

#include "formula/labelled.h"

typedef struct effect_row {
    double sum_sq, df, mean_sq, statistic, p_value, critical;
    double eta_squared, partial_eta_squared, omega_squared;
} effect_row;

#define EFFECT(field, heading, kind) VRI_COLUMN(effect_row, field, heading, kind)
static const vri_table anova_table =
    VRI_TABLE("anova", "Analysis of variance", EFFECT(sum_sq, "Sum of squares", VRI_REAL),
              EFFECT(df, "df", VRI_COUNT), EFFECT(mean_sq, "Mean square", VRI_REAL),
              EFFECT(statistic, "F", VRI_STATISTIC), EFFECT(p_value, "p", VRI_PROBABILITY),
              EFFECT(critical, "Critical F", VRI_STATISTIC));
static const vri_table size_table =
    VRI_TABLE("effect_sizes", "Effect sizes", EFFECT(eta_squared, "η²", VRI_FRACTION),
              EFFECT(partial_eta_squared, "Partial η²", VRI_FRACTION),
              EFFECT(omega_squared, "ω²", VRI_FRACTION));

typedef struct fit_row {
    double n, r_squared, adjusted_r_squared, residual_sd, rss;
} fit_row;

#define FIT(field, heading, kind) VRI_COLUMN(fit_row, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(r_squared, "R²", VRI_FRACTION),
    FIT(adjusted_r_squared, "Adjusted R²", VRI_FRACTION), FIT(residual_sd, "Residual SD", VRI_REAL),
    FIT(rss, "Residual sum of squares", VRI_REAL));

vri_test vri_anova_add_effect(const vri_anova_call *call, vri_variation effect, vri_variation error)
{
    const double sum_sq = effect.df > 0 ? effect.sum_sq : NAN;
    const double mean_sq = sum_sq / effect.df, variance = error.sum_sq / error.df;
    const vri_test f =
        vri_f_test(mean_sq / variance, effect.df, error.df, call->options->conf_level);
    const double omega = (sum_sq - effect.df * variance) / (call->total + variance);
    const effect_row row = {.sum_sq = sum_sq,
                            .df = effect.df,
                            .mean_sq = mean_sq,
                            .statistic = f.statistic,
                            .p_value = f.p_value,
                            .critical = f.critical,
                            .eta_squared = sum_sq / call->total,
                            .partial_eta_squared = sum_sq / (sum_sq + error.sum_sq),
                            .omega_squared = call->options->subject ? NAN : omega};
    vri_report_add_row(call->report, &anova_table, effect.name, &row);
    vri_report_add_row(call->report, &size_table, effect.name, &row);
    return f;
}

static void add_untested(vr_report *report, vri_variation line, double mean_sq)
{
    vri_report_add_row(report, &anova_table, line.name,
                       &(effect_row){line.sum_sq, line.df, mean_sq, NAN, NAN, NAN, NAN, NAN, NAN});
}

void vri_anova_add_error(const vri_anova_call *call, vri_variation error)
{
    add_untested(call->report, error, error.sum_sq / error.df);
    if (error.sum_sq == 0)
        vri_report_note(call->report, "perfect-fit",
                        "%s is 0, to within the rounding of the data, so the tests and intervals "
                        "that use it say nothing.",
                        error.name);
}

void vri_anova_add_total(const vri_anova_call *call, double df, int32_t type)
{
    add_untested(call->report, (vri_variation){"Total", call->total, df}, NAN);
    vri_report_retitle(call->report, "anova", NULL,
                       "Analysis of variance, with type %d sums of squares", (int)type);
}

static vri_variation variation_of(const vri_hypothesis *h)
{
    return (vri_variation){h->name, h->sums.values[0], h->df};
}

static void add_tables(const vri_anova_call *call, const vri_sums_of_squares *model)
{
    const vri_variation error = variation_of(&model->error);
    for (size_t t = 0; t < model->design.term_count; t++)
        vri_anova_add_effect(call, variation_of(&model->terms[t]), error);
    vri_anova_add_error(call, error);
    vri_anova_add_total(call, model->total.df, model->type);

    const double unexplained = error.sum_sq / call->total;
    const fit_row fit = {model->total.df + 1, 1 - unexplained,
                         1 - unexplained * model->total.df / error.df,
                         sqrt(error.sum_sq / error.df), error.sum_sq};
    vri_report_add_row(call->report, &fit_table, "", &fit);
    vri_report_sums_of_squares_notes(call->report, model);
}

/* Codes such as 1, 2 and 3 are often meant as groups. */
static void name_covariates(vr_report *report, const vri_formula *formula)
{
    const char *list = "";
    for (size_t v = 1, shown = 0; v < formula->variable_count && shown <= 20; v++)
        if (!formula->variables[v].is_factor)
            list = vri_report_text(report, "%s%s%s", list, *list ? ", " : "",
                                   ++shown > 20 ? "..." : formula->variables[v].name);
    if (*list)
        vri_report_lead(report, "covariates", "Covariates: %s (factor() makes groups of numbers)",
                        list);
}

static vr_status check_request(vr_context *ctx, const vri_formula *formula,
                               const vr_anova_options *opt)
{
    bool has_factor = false;
    for (size_t t = 0; t < formula->term_count; t++)
        has_factor |= formula->terms[t].order == 1 &&
                      formula->variables[formula->terms[t].variables[0]].is_factor;
    if (!formula->term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "anova needs a term to test, as in 'y ~ g'");
    if (opt->post_hoc && !has_factor)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "post_hoc compares the levels of a factor, and no term is one; write "
                        "factor(g) if the numbers in g stand for groups");
    if (opt->post_hoc == VR_POST_HOC_GAMES_HOWELL &&
        (formula->term_count > 1 || opt->subject || opt->weights))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "games-howell compares the groups of one factor alone, with no other term, "
                        "subject or weights; use another post_hoc method");
    return VR_OK;
}

static vr_status analyse_independent(vri_anova_call *call, const vri_frame *frame)
{
    vri_sums_of_squares model;
    VRI_TRY(vri_sums_of_squares_of(call->ctx, frame, call->options->type, &model));
    call->total = model.total.sums.values[0];
    add_tables(call, &model);
    VRI_TRY(vri_anova_check(call, &model));
    for (size_t t = 0; t < model.design.term_count; t++) {
        const vri_design_term *term = &model.design.terms[t];
        const vri_margin margin = {term->name, term->term.order, term->term, NULL, NULL};
        if (vri_anova_has_means(&model.design, &term->term))
            VRI_TRY(vri_anova_add_means(call, &model, &margin));
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *given, const void *options,
                     vr_report *report)
{
    vri_frame grouped;
    VRI_TRY(vri_frame_with_labelled_factors(ctx, given, &grouped));
    const vri_frame *frame = &grouped;

    vri_anova_call call = {.ctx = ctx, .options = options, .report = report};
    VRI_TRY(check_request(ctx, &frame->formula, call.options));
    name_covariates(report, &frame->formula);
    if (call.options->weights)
        vri_report_lead(report, "weights", "Weights: %s", call.options->weights);
    VRI_TRY(call.options->subject ? vri_anova_repeated(&call, frame)
                                  : analyse_independent(&call, frame));
    if (call.has_unknown_means)
        vri_report_note(report, "not-estimable",
                        "A marginal mean is blank if it needs an empty cell or an aliased term.");
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_anova_options,
    VRI_INTEGER(vr_anova_options, type, 0, VRI_BETWEEN(1, 3),
                "the type of sums of squares: by default 3, or 2 if a cell is empty"),
    VRI_CHOICE(vr_anova_options, post_hoc,
               "none|tukey|scheffe|bonferroni|holm|games-howell|dunnett",
               "compare the marginal means of each factor"),
    VRI_VARIABLE(vr_anova_options, subject, "for repeated measures: whose row it is"),
    VRI_CONF_LEVEL(vr_anova_options), VRI_WEIGHTS(vr_anova_options),
    VRI_FREQUENCIES(vr_anova_options), VRI_FILTER(vr_anova_options),
    VRI_REFERENCE(vr_anova_options));

const vri_procedure vri_anova_procedure = {
    .name = "anova",
    .title = "Analysis of variance",
    .summary = "analysis of variance and covariance; repeated measures",
    .usage = "'y ~ a * b + x'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .run = run};

vr_status vr_anova(vr_context *ctx, const vr_dataset *data, const char *formula,
                   const vr_anova_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_anova_procedure, data, formula, options, report);
}
