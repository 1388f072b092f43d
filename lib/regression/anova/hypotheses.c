/* Each hypothesis says that some linear functions of the coefficients are zero. In the fit's
 * orthonormal basis those functions are vectors (see estimable.h), and the sum of squares is that
 * of the response's projection on the estimable ones: Searle (1971), "Linear Models", chapter 5.
 * That is also what the error would gain without those columns, so one fit serves every term.
 *
 *     Type 1   The basis was built in the order of the terms, so each has its own effects.
 *     Type 2   The functions of the terms that contain this one come first. The term gets what its
 *              own add to them.
 *     Type 3   The term gets its own functions alone. */
#include "regression/anova/hypotheses.h"

#include <string.h>

#include "regression/anova/estimable.h"

/* Column 0, the constant, is never aliased. */
enum { ESTIMABLE = 0 };

enum { FUNCTIONS_BETWEEN_PROGRESS_CALLS = 256 };

typedef struct tester {
    vr_context *ctx;
    const vri_sums_of_squares *model;
    const double *noise; /* by response */
    size_t p;

    /* The functions so far. The estimable ones are orthonormal. Each of the others has a pivot: an
     * aliased column, which it clears from every later function. */
    vri_dd *functions; /* p coordinates each */
    size_t *pivots;    /* by function: that column, or ESTIMABLE */
    size_t count;

    double *scores; /* by response: its coordinate along one direction */
} tester;

static vri_dd *function_at(const tester *t, size_t i)
{
    return t->functions + i * t->p;
}

/* The unit in which a column's coordinates are compared. */
static double scale_of_column(const vri_sums_of_squares *model, size_t j)
{
    return model->norms[j] > 0 ? model->norms[j] : 1;
}

/* Gives a hypothesis one more df, and the squares and products of the scores along it. */
static void add_direction(const tester *t, vri_hypothesis *hypothesis)
{
    const vri_matrix sums = hypothesis->sums;
    hypothesis->df++;

    for (size_t b = 0; b < sums.rows; b++) {
        if (fabs(t->scores[b]) <= t->noise[b])
            t->scores[b] = 0;

        for (size_t a = 0; a <= b; a++) {
            VRI_AT(sums, b, a) += t->scores[a] * t->scores[b];
            VRI_AT(sums, a, b) = VRI_AT(sums, b, a);
        }
    }
}

/* Gaussian elimination: combines a new function with earlier ones that are not estimable, so that
 * as many of its aliased coordinates cancel as can. */
static void eliminate_aliased(const tester *t, vri_dd *function)
{
    for (size_t i = 0; i < t->count; i++) {
        const size_t pivot = t->pivots[i];
        if (pivot == ESTIMABLE)
            continue;

        const vri_dd *earlier = function_at(t, i);
        const vri_dd multiple = vri_dd_div(function[pivot], earlier[pivot]);
        VRI_BEST(t->ctx, vri_dd_axpy)(function, vri_dd_negate(multiple), earlier, t->p);
    }
}

/* The aliased column on which the function depends most, or ESTIMABLE. */
static size_t find_pivot(const tester *t, const vri_dd *function)
{
    size_t pivot = ESTIMABLE;
    double largest = VRI_UNDETERMINED;

    for (size_t k = 1; k < t->p; k++) {
        const double size = fabs(function[k].hi) / scale_of_column(t->model, k);
        if (!t->model->fit.kept[k] && size > largest) {
            largest = size;
            pivot = k;
        }
    }
    return pivot;
}

/* Modified Gram-Schmidt, of a new estimable function against the earlier ones. */
static void orthonormalise(const tester *t, vri_dd *function)
{
    const size_t p = t->p;
    for (size_t k = 0; k < p; k++)
        if (!t->model->fit.kept[k])
            function[k] = vri_dd_of(0);

    for (size_t i = 0; i < t->count; i++) {
        if (t->pivots[i] != ESTIMABLE)
            continue;

        const vri_dd *earlier = function_at(t, i);
        const vri_dd overlap = VRI_BEST(t->ctx, vri_dd_dot)(function, earlier, p);
        VRI_BEST(t->ctx, vri_dd_axpy)(function, vri_dd_negate(overlap), earlier, p);
    }

    const vri_dd length = vri_dd_sqrt(VRI_BEST(t->ctx, vri_dd_dot)(function, function, p));
    for (size_t k = 0; k < p; k++)
        function[k] = vri_dd_div(function[k], length);
}

/* Adds coefficient j to the functions so far. If that brings a new estimable direction, it counts
 * in the hypothesis, unless that is NULL. */
static vr_status add_column(tester *t, size_t j, vri_hypothesis *hypothesis)
{
    vr_context *ctx = t->ctx;
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, t->functions, (t->count + 1) * t->p));

    vri_dd *function = function_at(t, t->count);
    memset(function, 0, t->p * sizeof *function);
    vri_add_coefficient(t->model, j, scale_of_column(t->model, j), function);

    eliminate_aliased(t, function);
    const size_t pivot = find_pivot(t, function);
    if (pivot == ESTIMABLE)
        orthonormalise(t, function);
    t->pivots[t->count++] = pivot;

    if (pivot == ESTIMABLE && hypothesis) {
        for (size_t b = 0; b < hypothesis->sums.rows; b++)
            t->scores[b] = vri_function_value(ctx, t->model, function, b).hi;
        add_direction(t, hypothesis);
    }

    if (t->count % FUNCTIONS_BETWEEN_PROGRESS_CALLS == 0)
        VRI_TRY(vri_progress(ctx, "testing", (double)t->count / (double)t->p));
    return VR_OK;
}

static vr_status add_columns_of(tester *t, const vri_design_term *term, vri_hypothesis *hypothesis)
{
    for (size_t j = term->first; j < term->first + term->count; j++)
        VRI_TRY(add_column(t, j, hypothesis));
    return VR_OK;
}

static vr_status add_containing_terms(tester *t, const vri_design_term *term)
{
    const vri_design *design = &t->model->design;
    for (size_t i = 0; i < design->term_count; i++) {
        const vri_design_term *other = &design->terms[i];
        if (other != term && vri_term_contains(&other->term, &term->term))
            VRI_TRY(add_columns_of(t, other, NULL));
    }
    return VR_OK;
}

/* Whether the term is tested after just those that come before it in the design. */
static bool is_tested_in_sequence(const vri_sums_of_squares *model, const vri_design_term *term)
{
    const bool is_constant = term->first == 0; /* which every other term contains */
    const bool is_last = term->first + term->count == model->design.p;
    return model->type == 1 || is_last || (model->type == 2 && is_constant);
}

static void add_own_effects(const tester *t, const vri_design_term *term,
                            vri_hypothesis *hypothesis)
{
    for (size_t j = term->first; j < term->first + term->count; j++) {
        if (!t->model->fit.kept[j])
            continue;

        for (size_t b = 0; b < hypothesis->sums.rows; b++)
            t->scores[b] = t->model->effects[b * t->p + j].hi;
        add_direction(t, hypothesis);
    }
}

static vr_status test_term(tester *t, const vri_design_term *term, vri_hypothesis *out)
{
    const size_t responses = t->model->error.sums.rows;
    *out = (vri_hypothesis){.name = term->name};
    VRI_TRY(vri_matrix_new(t->ctx, &t->ctx->scratch, responses, responses, &out->sums));

    if (is_tested_in_sequence(t->model, term)) {
        add_own_effects(t, term, out);
        return VR_OK;
    }

    t->count = 0;
    if (t->model->type == 2)
        VRI_TRY(add_containing_terms(t, term));
    return add_columns_of(t, term, out);
}

vr_status vri_test_terms(vr_context *ctx, vri_sums_of_squares *model, const double *noise)
{
    const vri_design *design = &model->design;
    tester t = {
        .ctx = ctx,
        .model = model,
        .noise = noise,
        .p = design->p,
        .pivots = VRI_SCRATCH(ctx, size_t, design->p),
        .scores = VRI_SCRATCH(ctx, double, model->error.sums.rows),
    };
    model->terms = VRI_SCRATCH(ctx, vri_hypothesis, design->term_count);
    VRI_ALLOCATED(t.pivots && t.scores && model->terms);

    for (size_t i = 0; i < design->term_count; i++)
        VRI_TRY(test_term(&t, &design->terms[i], &model->terms[i]));

    const vri_design_term constant = {.name = design->names[0], .first = 0, .count = 1};
    return test_term(&t, &constant, &model->constant);
}
