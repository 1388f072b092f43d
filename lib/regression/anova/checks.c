/* Tests that the residuals have one variance in all cells (Levene, 1960; Brown and Forsythe, 1974;
 * Bartlett, 1937), that they are normal (Shapiro and Wilk, 1965), and that a covariate has one
 * slope in all groups. */
#include "regression/anova/checks.h"

#include <string.h>

#include "analysis/inference.h"
#include "regression/linear/residual_tests.h"

/* The most columns that the check of equal slopes may add to the model. */
enum { MOST_SLOPES = 200 };

static void add_check(const vri_anova_call *call, const char *name, vri_test test)
{
    if (!isnan(test.statistic))
        vri_report_test(call->report, "checks", "Assumption checks", name, test);
}

/* The residuals times the roots of their weights, so that all should have one variance. */
static vr_status find_residuals(vr_context *ctx, const vri_sums_of_squares *model, vri_sample *out)
{
    const vri_frame *frame = &model->frame;
    const vri_source *source = &model->rows.source;
    const size_t p = model->design.p;

    double *residuals = VRI_SCRATCH(ctx, double, frame->n);
    double *room = VRI_SCRATCH(ctx, double, (size_t)2 * VRI_STRIP);
    vri_dd *combination = VRI_SCRATCH(ctx, vri_dd, p + 1);
    VRI_ALLOCATED(residuals && room && combination);

    /* y - X b, as a combination of the columns of X and then y. */
    for (size_t j = 0; j < p; j++)
        combination[j] = vri_dd_negate(model->fit.coefficients[j]);
    combination[p] = vri_dd_of(1);

    double *hi = room;
    double *lo = vri_strip_at(room, 1);
    vri_block block;
    VRI_TRY(vri_block_new(ctx, source, &block));

    for (size_t first = 0; vri_block_read(source, first, &block); first += VRI_BLOCK) {
        VRI_BEST(ctx, vri_combine)(&block, combination, p + 1, hi, lo);
        for (size_t i = 0; i < block.rows; i++) {
            const double scale = frame->weights ? sqrt(frame->weights[first + i]) : 1;
            residuals[first + i] = hi[i] * scale;
        }
    }

    *out = (vri_sample){
        .name = "residuals",
        .values = residuals,
        .frequencies = frame->frequencies,
        .n = frame->n,
    };
    return VR_OK;
}

static vr_status check_residuals(const vri_anova_call *call, const vri_sums_of_squares *model,
                                 const vri_cells *cells)
{
    vr_context *ctx = call->ctx;
    vri_sample residuals;
    VRI_TRY(find_residuals(ctx, model, &residuals));

    vri_spread_tests spread;
    VRI_TRY(vri_test_spread(ctx, residuals, cells->codes, cells->count, call->options->conf_level,
                            &spread));
    add_check(call, "Levene (equal variance)", spread.levene);
    add_check(call, "Brown-Forsythe (equal variance)", spread.brown_forsythe);
    add_check(call, "Bartlett (equal variance)", spread.bartlett);

    vri_test normality;
    VRI_TRY(vri_shapiro_wilk(ctx, residuals, &normality));
    add_check(call, "Shapiro-Wilk (normality)", normality);
    vri_note_shapiro_wilk_limit(call->report, model->frame.counts.used);
    return VR_OK;
}

/* Whether any term crosses a factor with a covariate. */
static bool has_separate_slopes(const vri_design *design)
{
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_term *term = &design->terms[t].term;
        const bool starts_with_factor = design->variables[term->variables[0]].is_factor;

        for (uint32_t k = 1; k < term->order; k++)
            if (design->variables[term->variables[k]].is_factor != starts_with_factor)
                return true;
    }
    return false;
}

static vri_term interaction_of(uint32_t a, uint32_t b)
{
    return (vri_term){.order = 2, .variables = {a < b ? a : b, a < b ? b : a}};
}

/* Adds to `wider` the interaction of each factor with each covariate, among the main effects; it
 * has room for MOST_SLOPES more terms. False if there is none, or they take too many columns. */
static bool add_slope_terms(const vri_sums_of_squares *model, vri_formula *wider)
{
    const vri_design *design = &model->design;
    size_t slopes = 0;

    /* The main effects come first among the terms. */
    for (size_t b = 0; b < design->term_count && design->terms[b].term.order == 1; b++) {
        for (size_t a = 0; a < b; a++) {
            const uint32_t first = design->terms[a].term.variables[0];
            const uint32_t second = design->terms[b].term.variables[0];
            if (design->variables[first].is_factor == design->variables[second].is_factor)
                continue;

            slopes += design->terms[a].count * design->terms[b].count;
            const bool leaves_error_df = (double)slopes < model->error.df;
            const bool fits = slopes <= MOST_SLOPES && design->p + slopes <= VRI_MAX_DESIGN_COLUMNS;
            if (!leaves_error_df || !fits)
                return false;

            wider->terms[wider->term_count++] = interaction_of(first, second);
        }
    }
    return slopes > 0;
}

/* The partial F test of giving each group its own slope on each covariate. */
static vr_status check_equal_slopes(const vri_anova_call *call, const vri_sums_of_squares *model)
{
    vr_context *ctx = call->ctx;
    const size_t own_terms = model->design.term_count;
    if (has_separate_slopes(&model->design))
        return VR_OK;

    vri_frame wider = model->frame;
    wider.formula.terms = VRI_SCRATCH(ctx, vri_term, own_terms + MOST_SLOPES);
    VRI_ALLOCATED(wider.formula.terms);
    memcpy(wider.formula.terms, model->frame.formula.terms, own_terms * sizeof(vri_term));
    if (!add_slope_terms(model, &wider.formula))
        return VR_OK;

    /* Sequential sums of squares add up to what the new terms explain together. */
    const int32_t sequential = 1;
    vri_sums_of_squares separate;
    VRI_TRY(vri_sums_of_squares_of(ctx, &wider, sequential, &separate));

    double explained = 0;
    for (size_t t = own_terms; t < wider.formula.term_count; t++)
        explained += VRI_AT(separate.terms[t].sums, 0, 0);

    const double df = model->error.df - separate.error.df;
    const double error_variance = VRI_AT(separate.error.sums, 0, 0) / separate.error.df;
    const double f = explained / df / error_variance;
    add_check(call, "Equal slopes",
              vri_f_test(f, df, separate.error.df, call->options->conf_level));
    return VR_OK;
}

vr_status vri_anova_check_assumptions(const vri_anova_call *call, const vri_sums_of_squares *model,
                                      const vri_cells *cells)
{
    const bool fits_perfectly = VRI_AT(model->error.sums, 0, 0) == 0;
    if (fits_perfectly)
        return VR_OK;

    VRI_TRY(check_residuals(call, model, cells));
    return check_equal_slopes(call, model);
}
