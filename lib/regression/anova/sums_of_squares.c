/* Fits the model whose terms hypotheses.c then tests: Searle (1971), "Linear Models", chapter 5.
 *
 * X is the design and W the triangular matrix for which X W is orthonormal. The effects of a
 * response y are its coordinates in that basis, W'X'y. Their squares, but for the constant's, add
 * up to what the model explains; the error is what they leave of the total about the mean. */
#include "regression/anova/sums_of_squares.h"

#include <float.h>
#include <string.h>

#include "formula/terms.h"
#include "regression/anova/cell_sums.h"
#include "regression/anova/centring.h"
#include "regression/anova/given_responses.h"
#include "regression/anova/hypotheses.h"

/* The share of a total that its double-double sums may be wrong by. */
static const double summing_error = 1e-27;

/* The type of sums of squares */

/* Whether some combination of the levels of the term's factors has no row. */
static vr_status has_empty_cell(vr_context *ctx, const vri_sums_of_squares *model,
                                const vri_term *term, bool *is_empty)
{
    vri_term factors = {0};
    double combinations = 1;
    for (uint32_t k = 0; k < term->order; k++) {
        const vri_coding *coding = &model->design.variables[term->variables[k]];
        if (coding->is_factor) {
            factors.variables[factors.order++] = term->variables[k];
            combinations *= (double)coding->levels.count;
        }
    }

    /* A factor has only the levels that occur. */
    *is_empty = false;
    if (factors.order < 2)
        return VR_OK;

    const vri_mark mark = vri_scratch_mark(ctx);
    int32_t *cells;
    size_t occupied;
    VRI_TRY(
        vri_design_cells(ctx, &model->rows, factors.variables, factors.order, &cells, &occupied));
    vri_scratch_release(ctx, mark);

    *is_empty = (double)occupied < combinations;
    return VR_OK;
}

static vr_status choose_type(vr_context *ctx, vri_sums_of_squares *model, int32_t asked)
{
    const vri_design *design = &model->design;
    for (size_t t = 0; t < design->term_count && !model->empty_term; t++) {
        bool is_empty;
        VRI_TRY(has_empty_cell(ctx, model, &design->terms[t].term, &is_empty));
        if (is_empty)
            model->empty_term = design->terms[t].name;
    }

    if (asked == 3 && model->empty_term)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "type 3 sums of squares are undefined, because '%.120s' has an empty cell; "
                        "use type 2, or leave that interaction out",
                        model->empty_term);

    const int32_t by_default = model->empty_term ? 2 : 3;
    model->type = asked ? asked : by_default;
    return VR_OK;
}

/* The total and the error */

static void set_symmetric(vri_matrix matrix, size_t a, size_t b, double value)
{
    VRI_AT(matrix, a, b) = value;
    VRI_AT(matrix, b, a) = value;
}

/* W'X'y for response b. Every column of the basis but the first is orthogonal to the constant, so
 * the centred products serve for those, and a large mean costs no digits. */
static void find_effects(vri_sums_of_squares *model, const vri_crossprod *sums, size_t b)
{
    const size_t p = model->design.p;
    const vri_dd *basis = model->fit.basis;
    vri_dd *effects = model->effects + b * p;

    effects[0] = vri_dd_mul(basis[0], vri_crossprod_raw(sums, 0, p + b));

    for (size_t i = 1; i < p; i++) {
        const vri_dd product = vri_crossprod_centred(sums, i, p + b);
        for (size_t j = i; j < p; j++)
            if (model->fit.kept[j])
                effects[j] = vri_dd_add(effects[j], vri_dd_mul(basis[vri_upper(i, j)], product));
    }
}

/* The total and error sums of products of responses a and b, whose effects are known. */
static void split_product(vri_sums_of_squares *model, const vri_crossprod *sums, size_t a, size_t b)
{
    const size_t p = model->design.p;
    const vri_dd *effects_a = model->effects + a * p;
    const vri_dd *effects_b = model->effects + b * p;

    const vri_dd total = vri_crossprod_centred(sums, p + a, p + b);
    vri_dd error = total;
    for (size_t j = 1; j < p; j++)
        error = vri_dd_sub(error, vri_dd_mul(effects_a[j], effects_b[j]));

    set_symmetric(model->total.sums, a, b, total.hi);
    set_symmetric(model->error.sums, a, b, error.hi);
}

/* Sets the error of response b to exactly 0 if rounding could explain it. Gives the noise: how much
 * of any one of its effects rounding could explain. */
static double discount_rounding(vri_sums_of_squares *model, const vri_crossprod *sums, size_t b)
{
    const size_t column = model->design.p + b;
    const double rounding = DBL_EPSILON * sqrt(vri_crossprod_raw(sums, column, column).hi);
    const double negligible = rounding * rounding + summing_error * VRI_AT(model->total.sums, b, b);

    /* Among real errors, the rounding is spread evenly over as many directions as rows. */
    const bool fits_perfectly = VRI_AT(model->error.sums, b, b) <= negligible;
    if (!fits_perfectly)
        return rounding / sqrt((double)sums->rows);

    for (size_t a = 0; a < model->error.sums.rows; a++)
        set_symmetric(model->error.sums, a, b, 0);
    return sqrt(negligible);
}

/* The fit */

/* `names` has one for each column of the source. */
static vr_status solve(vr_context *ctx, vri_sums_of_squares *model, const vri_source *source,
                       const vri_crossprod *sums, const char *const *names)
{
    const size_t p = model->design.p;
    size_t *families = VRI_SCRATCH(ctx, size_t, source->columns);
    model->norms = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(families && model->norms);
    memcpy(families, model->design.families, p * sizeof *families);

    const vri_regression problem = {
        .sums = sums,
        .source = source,
        .intercept = true,
        .families = families,
    };
    VRI_TRY(vri_crossprod_check(ctx, sums, names));
    VRI_TRY(vri_least_squares_solve(ctx, &ctx->scratch, &problem, &model->fit));

    for (size_t j = 0; j < p; j++)
        model->norms[j] = sqrt(vri_crossprod_raw(sums, j, j).hi);
    return VR_OK;
}

static vr_status count_df(vr_context *ctx, vri_sums_of_squares *model)
{
    /* The fit's own rank also counts the responses before the last. */
    double rank = 0;
    for (size_t j = 0; j < model->design.p; j++)
        if (model->fit.kept[j])
            rank++;

    const double n = model->frame.counts.used;
    if (n - rank < 1)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: the model fits all %.0f exactly, and leaves none to measure "
                        "the error; leave out a term, such as the highest interaction",
                        n);

    model->total = (vri_hypothesis){.name = "Total", .df = n - 1};
    model->error = (vri_hypothesis){.name = "Residual", .df = n - rank};
    return VR_OK;
}

static vr_status fit_and_test(vr_context *ctx, vri_sums_of_squares *model, const vri_source *source,
                              const vri_crossprod *sums, const char *const *names)
{
    VRI_TRY(solve(ctx, model, source, sums, names));
    VRI_TRY(count_df(ctx, model));

    const size_t p = model->design.p;
    const size_t responses = source->columns - p;
    const size_t effect_count = responses * p;
    double *noise = VRI_SCRATCH(ctx, double, responses);
    model->effects = VRI_SCRATCH(ctx, vri_dd, effect_count);
    VRI_ALLOCATED(noise && model->effects);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, responses, responses, &model->total.sums));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, responses, responses, &model->error.sums));

    for (size_t b = 0; b < responses; b++) {
        find_effects(model, sums, b);
        for (size_t a = 0; a <= b; a++)
            split_product(model, sums, a, b);
    }

    for (size_t b = 0; b < responses; b++)
        noise[b] = discount_rounding(model, sums, b);

    return vri_test_terms(ctx, model, noise);
}

static vr_status open_model(vr_context *ctx, const vri_frame *frame, unsigned flags, int32_t type,
                            vri_sums_of_squares *out)
{
    *out = (vri_sums_of_squares){.frame = *frame};
    if (!frame->formula.intercept)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "an analysis of variance needs the intercept; leave out '0 +' or '- 1'");

    VRI_TRY(vri_open_centred_design(ctx, out, flags));
    return choose_type(ctx, out, type);
}

/* Whether response b varies by no more than the rounding of its mean, and no term explains that. */
static bool is_constant(const vri_sums_of_squares *model, size_t b)
{
    double explained = 0;
    for (size_t t = 0; t < model->design.term_count; t++)
        explained += VRI_AT(model->terms[t].sums, b, b);

    const double effect_of_mean = model->effects[b * model->design.p].hi;
    const double rounding = DBL_EPSILON * effect_of_mean;
    return explained == 0 && VRI_AT(model->total.sums, b, b) <= rounding * rounding;
}

vr_status vri_sums_of_squares_of(vr_context *ctx, const vri_frame *frame, int32_t type,
                                 vri_sums_of_squares *out)
{
    VRI_TRY(open_model(ctx, frame, 0, type, out));

    vri_crossprod sums;
    VRI_TRY(vri_sum_by_cells(ctx, &out->rows, &sums));
    VRI_TRY(fit_and_test(ctx, out, &out->rows.source, &sums, out->design.names));

    for (size_t b = 0; b < out->design.response_count; b++)
        if (is_constant(out, b))
            return vri_refuse_constant(ctx, out->design.variables[b].name);
    return VR_OK;
}

vr_status vri_sums_of_squares_for(vr_context *ctx, const vri_frame *frame, vri_matrix responses,
                                  int32_t type, vri_sums_of_squares *out)
{
    VRI_TRY(open_model(ctx, frame, VRI_WITHOUT_RESPONSES, type, out));

    const vri_design *design = &out->design;
    const vri_matrix no_low_parts = {0};
    const vri_given_responses given =
        vri_with_responses(&out->rows.source, responses, no_low_parts);

    /* In messages, each response goes by the name of the frame's own. */
    const char **names = VRI_SCRATCH(ctx, const char *, given.source.columns);
    VRI_ALLOCATED(names);
    for (size_t j = 0; j < given.source.columns; j++)
        names[j] = j < design->p ? design->names[j] : design->variables[0].name;

    vri_crossprod sums;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &given.source, VRI_DOUBLE_DOUBLE, &sums));
    return fit_and_test(ctx, out, &given.source, &sums, names);
}

void vri_report_sums_of_squares_notes(vr_report *report, const vri_sums_of_squares *model)
{
    const vri_design *design = &model->design;

    if (model->empty_term)
        vri_report_note(report, "empty-cell",
                        "%s has an empty cell, so type 3 sums of squares are undefined.",
                        model->empty_term);

    /* Only type 3 depends on a covariate's origin. */
    for (size_t v = 0; v < design->variable_count; v++) {
        const vri_coding *coding = &design->variables[v];
        if (model->type == 3 && coding->centre != 0)
            vri_report_note(report, "centred",
                            "Terms that interact with %s are tested at its mean, %.6g.",
                            coding->name, coding->centre);
    }

    for (size_t t = 0; t < design->term_count; t++)
        if (model->terms[t].df == 0)
            vri_report_note(report, "aliased",
                            "%s cannot be tested: it is constant, or other terms determine it.",
                            model->terms[t].name);
}
