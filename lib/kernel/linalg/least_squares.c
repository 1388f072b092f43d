/* Least squares by Cholesky's factorisation of the cross-products, as in Bjorck (1996), "Numerical
 * Methods for Least Squares Problems", section 2.2.
 *
 * With the predictors X and the response y side by side, [X y]'[X y] = R'R for the triangle
 *
 *         | R_x  z |      the coefficients b solve R_x b = z,
 *     R = |        |      z holds the effects, and
 *         |  0   e |      e^2 is the residual sum of squares.
 *
 * So the response is treated as one more column. The work has three steps:
 *
 *  1. factorisation.c finds R a column at a time, and judges which columns are aliased.
 *  2. Cross-products lose twice the digits that cancel between columns. Double-double has 14 to
 *     spare. Past that, refinement.c sums the rows again, and step 1 is repeated.
 *  3. This file reads the fit from the last factorisation. */
#include "kernel/linalg/least_squares.h"

#include <float.h>

#include "kernel/linalg/factorisation.h"
#include "kernel/linalg/refinement.h"

enum { MAX_PASSES = 6 };

/* How many times the rounding of a perfect fit a term may be, and yet be taken for zero. */
#define LARGEST_NOISE_TERM 1e3

/* Reading the fit from the factorisation */

/* Column j of W is the combination that gives column j's residual, over that residual's norm. An
 * aliased column has no residual to scale. */
static void set_basis_column(const vri_factorisation *factor, size_t j, vri_least_squares *fit)
{
    const vri_dd one = vri_dd_of(1);
    const vri_dd residual_norm = factor->r[vri_upper(j, j)];
    const vri_dd scale = fit->kept[j] ? vri_dd_div(one, residual_norm) : one;

    const vri_dd *residual = factor->residuals + vri_upper(0, j);
    vri_dd *basis = fit->basis + vri_upper(0, j);
    for (size_t i = 0; i <= j; i++)
        basis[i] = vri_dd_mul(residual[i], scale);
}

/* Effect j as w'X'y, where w is column j of W and X'y comes from the first pass. */
static double effect_from_sums(const vri_regression *problem, const vri_least_squares *fit,
                               size_t j)
{
    const vri_dd *w = fit->basis + vri_upper(0, j);
    const size_t response = fit->p;

    /* X w is orthogonal to a constant that entered before it, so the means drop out. */
    const bool is_centred = j > 0 && problem->intercept;

    vri_dd effect = vri_dd_of(0);
    for (size_t k = is_centred ? 1 : 0; k <= j; k++) {
        const vri_dd product = is_centred ? vri_crossprod_centred(problem->sums, k, response)
                                          : vri_crossprod_raw(problem->sums, k, response);
        effect = vri_dd_add(effect, vri_dd_mul(w[k], product));
    }
    return effect.hi;
}

/* R holds the effects of the response as it was last summed. The shift to its origin changes the
 * constant's effect, and its replacement by a residual changes them all. */
static double effect_of(const vri_factorisation *factor, const vri_least_squares *fit, size_t j)
{
    const size_t response = fit->p;
    const bool differs_in_r = j == 0 || factor->is_replaced[response];

    if (fit->kept[j] && differs_in_r)
        return effect_from_sums(factor->problem, fit, j);
    return factor->r[vri_upper(j, response)].hi;
}

/* In a perfect fit, a coefficient that rounding alone could produce is zero. */
static void zero_noise_coefficients(const vri_factorisation *factor, vri_least_squares *fit)
{
    const double noise = vri_negligible_residual(factor, fit->p, DBL_EPSILON);

    for (size_t j = 0; j < fit->p; j++) {
        const double size = fabs(fit->coefficients[j].hi);
        const bool is_within_error = size <= noise * vri_least_squares_unit_error(fit, j);
        const bool adds_little = size * factor->raw_norms[j] <= LARGEST_NOISE_TERM * noise;

        if (is_within_error && adds_little)
            fit->coefficients[j] = vri_dd_of(0);
    }
}

static void read_fit(const vri_factorisation *factor, vri_least_squares *fit)
{
    const size_t response = fit->p;

    /* The response's residual is y - X b, so its combination of columns is (-b, 1). */
    const vri_dd *minus_b = factor->residuals + vri_upper(0, response);

    for (size_t j = 0; j < fit->p; j++) {
        fit->kept[j] = vri_column_is_kept(factor, j);
        fit->rank += fit->kept[j];

        /* Subtraction, unlike negation, gives no -0. */
        fit->coefficients[j] = vri_dd_sub(vri_dd_of(0), minus_b[j]);
        set_basis_column(factor, j, fit);
        fit->effects[j] = effect_of(factor, fit, j);
    }

    const vri_dd residual_norm = factor->r[vri_upper(response, response)];
    fit->rss = vri_dd_mul(residual_norm, residual_norm).hi;
    if (fit->rss == 0)
        zero_noise_coefficients(factor, fit);

    fit->unsettled = factor->first_undetermined;
}

/* Solving */

static bool can_read_rows_again(const vri_regression *problem)
{
    return problem->reread || (problem->source && problem->source->read);
}

vr_status vri_least_squares_solve_in(vr_context *ctx, const vri_regression *problem,
                                     const vri_solver_room *room, vri_least_squares *out)
{
    out->rank = 0;

    vri_factorisation factor;
    vri_factorisation_start(ctx, problem, room, &factor);
    VRI_TRY(vri_factorise(&factor, problem->sums));

    for (int pass = 1; factor.needs_another_pass && can_read_rows_again(problem); pass++) {
        if (pass == MAX_PASSES)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the predictors are too nearly collinear to solve for; centre them, or "
                            "use fewer powers");

        vri_crossprod refined_sums;
        VRI_TRY(vri_refine_sums(&factor, &refined_sums));
        VRI_TRY(vri_factorise(&factor, &refined_sums));
    }

    read_fit(&factor, out);
    return VR_OK;
}

vr_status vri_least_squares_new(vr_context *ctx, vri_pool *pool, size_t columns,
                                vri_least_squares *out)
{
    const size_t p = columns - 1;

    *out = (vri_least_squares){
        .p = p,
        .kept = VRI_NEW(ctx, pool, bool, p),
        .coefficients = VRI_NEW(ctx, pool, vri_dd, p),
        .basis = VRI_NEW(ctx, pool, vri_dd, vri_triangle_size(p)),
        .effects = VRI_NEW(ctx, pool, double, p),
    };
    VRI_ALLOCATED(out->kept && out->coefficients && out->basis && out->effects);
    return VR_OK;
}

vr_status vri_least_squares_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                                  vri_least_squares *out)
{
    const size_t columns = problem->sums->columns;
    VRI_TRY(vri_least_squares_new(ctx, pool, columns, out));

    const vri_mark mark = vri_scratch_mark(ctx);
    vri_solver_room room;
    VRI_TRY(vri_solver_room_new(ctx, &ctx->scratch, columns, &room));
    VRI_TRY(vri_least_squares_solve_in(ctx, problem, &room, out));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
