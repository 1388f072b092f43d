/* Cholesky's factorisation a column at a time, leaving out the columns that are aliased: Golub and
 * Van Loan (2013), "Matrix Computations", section 4.2.
 *
 * The pivot of column j is the squared norm of its residual on the columns before it,
 *
 *     x_j + c[0] x_0 + ... + c[j - 1] x_(j - 1),
 *
 * where c is minus the regression coefficients. The column is aliased if that residual is zero,
 * but rounding never leaves it quite zero, and no fixed tolerance suits all data. So the residual
 * is compared with the terms that cancel in it, whose size is the sum of |c[k]| |x_k|. The rounding
 * of the data, and that of our own arithmetic, are each a known share of this size. */
#include "kernel/linalg/factorisation.h"

#include <float.h>
#include <string.h>

/* Each of these is the norm of a residual, as a share of the size of its terms. */
#define TYPED_ROUNDING 3e-15     /* files hold as few as 15 digits */
#define NOISE_OF_PRODUCTS 2e-14  /* the root of the cross-products' relative error */
#define NOISE_OF_RESIDUALS 1e-27 /* vri_combine()'s error, with a margin of some digits */
#define WORTH_REFINING 1e-7      /* above this the pivot keeps 15 digits */
#define KNOWN_FROM_SUMS 1e-10    /* above this it keeps 7 digits at worst, and mostly 10 */

/* Each of these bounds the size of the terms, as a multiple of the column that they give. */
#define MOST_BLAMED_FOR_PREDICTOR 1e10 /* whose rounding may excuse its residual */
#define MOST_BLAMED_FOR_RESPONSE 1e4
#define MOST_CANCELLING 1e4 /* if the sums alone are to show that it is aliased */

enum { COLUMNS_BETWEEN_PROGRESS = 256 };

/* Memory */

vr_status vri_solver_room_new(vr_context *ctx, vri_pool *pool, size_t columns, vri_solver_room *out)
{
    *out = (vri_solver_room){
        .matrices = VRI_NEW(ctx, pool, vri_dd, 2 * vri_triangle_size(columns) + columns),
        .norms = VRI_NEW(ctx, pool, double, 3 * columns),
        .flags = VRI_NEW(ctx, pool, bool, 2 * columns),
    };
    VRI_ALLOCATED(out->matrices && out->norms && out->flags);
    return VR_OK;
}

void vri_factorisation_start(vr_context *ctx, const vri_regression *problem,
                             const vri_solver_room *room, vri_factorisation *out)
{
    const size_t columns = problem->sums->columns;
    const size_t triangle = vri_triangle_size(columns);

    *out = (vri_factorisation){
        .ctx = ctx,
        .problem = problem,
        .columns = columns,
        .r = room->matrices,
        .residuals = room->matrices + triangle,
        .work = room->matrices + 2 * triangle,
        .summed_norms = room->norms,
        .raw_norms = room->norms + columns,
        .rounded_norms = room->norms + 2 * columns,
        .is_replaced = room->flags,
        .needs_refining = room->flags + columns,
    };
    memset(room->flags, 0, 2 * columns * sizeof *room->flags);

    for (size_t j = 0; j < columns; j++)
        out->raw_norms[j] = sqrt(vri_crossprod_raw(problem->sums, j, j).hi);
}

/* What rounding could have done */

static bool is_response(const vri_factorisation *factor, size_t j)
{
    return j + 1 == factor->columns;
}

/* The sum of |combination[k]| norms[k], for k from `first` to before `end`. */
static double size_of_terms(const vri_dd *combination, const double *norms, size_t first,
                            size_t end)
{
    double size = 0;
    for (size_t k = first; k < end; k++)
        size += fabs(combination[k].hi) * norms[k];
    return size;
}

/* The constant and whole numbers were never rounded. A column that was computed from others may
 * carry their rounding many times over. */
static void set_rounded_norm(vri_factorisation *factor, size_t j)
{
    const vri_source *source = factor->problem->source;
    const bool is_exact = j == 0 || vri_crossprod_is_whole(factor->problem->sums, j);

    factor->rounded_norms[j] = is_exact ? 0 : factor->raw_norms[j];
    if (source && j < source->amplifications.count)
        factor->rounded_norms[j] *= source->amplifications.values[j];
}

/* Rounding moves a variable and its powers together. So once two of them are in the model, their
 * separate roundings say nothing of how far a combination of them can move. */
static void discount_rounding_of_powers(vri_factorisation *factor, size_t j)
{
    const size_t *families = factor->problem->families;
    if (!families || !families[j])
        return;

    for (size_t k = 1; k < j; k++) {
        if (families[k] == families[j] && vri_column_is_kept(factor, k)) {
            factor->rounded_norms[k] = 0;
            factor->rounded_norms[j] = 0;
        }
    }
}

double vri_negligible_residual(const vri_factorisation *factor, size_t j, double relative_error)
{
    const vri_dd *residual = factor->residuals + vri_upper(0, j);

    /* What is blamed on the other columns is capped, so that huge coefficients which cancel cannot
     * excuse a real residual. */
    const double cap =
        is_response(factor, j) ? MOST_BLAMED_FOR_RESPONSE : MOST_BLAMED_FOR_PREDICTOR;
    const double others = size_of_terms(residual, factor->rounded_norms, 1, j);
    const double rounded_size = factor->rounded_norms[j] + fmin(others, cap * factor->raw_norms[j]);

    const double from_data = relative_error * rounded_size;
    const double from_arithmetic =
        NOISE_OF_RESIDUALS * size_of_terms(residual, factor->raw_norms, 0, j + 1);
    return from_data + from_arithmetic;
}

/* One column */

/* Copies column j of the cross-products into R. Only a constant in the model can absorb the shifts
 * to the origins, so without one they are undone. */
static void load_column(vri_factorisation *factor, const vri_crossprod *sums, size_t j)
{
    const bool may_stay_shifted = factor->problem->intercept;
    vri_dd *column = factor->r + vri_upper(0, j);

    for (size_t i = 0; i <= j; i++)
        column[i] = may_stay_shifted ? sums->sums[vri_upper(i, j)] : vri_crossprod_raw(sums, i, j);

    factor->summed_norms[j] = sqrt(column[j].hi);
}

/* The combination of summed columns that is column j's residual. Its first j multipliers solve
 * R c = -r, where r is R's column j above the diagonal, and its last is 1. */
static void find_residual(const vri_factorisation *factor, size_t j, vri_dd *combination)
{
    const vri_dd *column = factor->r + vri_upper(0, j);
    for (size_t i = 0; i < j; i++)
        combination[i] = vri_dd_negate(column[i]);

    vri_solve_upper(factor->ctx, factor->r, j, combination);
    combination[j] = vri_dd_of(1);
}

/* Rewrites a combination of summed columns 0 to j as one of raw columns. */
static void express_in_raw_columns(const vri_factorisation *factor, const vri_crossprod *sums,
                                   size_t j, const vri_dd *summed, vri_dd *raw)
{
    memset(raw, 0, (j + 1) * sizeof *raw);

    for (size_t k = 0; k <= j; k++) {
        if (factor->is_replaced[k]) {
            const vri_dd *replacement = factor->replacements + vri_upper(0, k);
            VRI_BEST(factor->ctx, vri_dd_axpy)(raw, summed[k], replacement, k + 1);
        } else {
            raw[k] = summed[k];
        }

        /* A shift is a multiple of the constant, which is column 0. */
        if (factor->problem->intercept && sums->origin[k] != 0)
            raw[0] = vri_dd_sub(raw[0], vri_dd_scale(summed[k], sums->origin[k]));
    }
}

/* Whether the sums alone settle a column that another pass would have refined. They must either
 * measure its residual, or show that the residual is in the last two digits of the column. */
static bool is_determined_by_sums(const vri_factorisation *factor, size_t j, double residual_norm,
                                  double term_size)
{
    if (factor->problem->has_rounded_sums)
        return false;
    if (vri_column_is_kept(factor, j))
        return residual_norm >= KNOWN_FROM_SUMS * term_size;
    return term_size <= MOST_CANCELLING * factor->summed_norms[j];
}

/* Sets R's diagonal, which keeps column j or leaves it out, and notes whether another pass could
 * improve on that. `term_size` is of the summed columns that cancel in the residual. */
static void judge_column(vri_factorisation *factor, size_t j, vri_dd pivot, double term_size)
{
    /* To call a fit perfect discards its errors, so the response is held to a stricter bound. */
    const double data_error = is_response(factor, j) ? DBL_EPSILON / 2 : TYPED_ROUNDING;
    const double negligible = vri_negligible_residual(factor, j, data_error);

    /* The pivot gives the residual's norm only to within the noise of the cross-products. */
    const double residual_norm = sqrt(fmax(pivot.hi, 0));
    const double noise = NOISE_OF_PRODUCTS * term_size;

    const bool is_in_model = j > 0 || factor->problem->intercept;
    const bool is_kept = residual_norm > negligible && residual_norm > noise && is_in_model;
    factor->r[vri_upper(j, j)] = is_kept ? vri_dd_sqrt(pivot) : vri_dd_of(0);

    const bool lost_digits = residual_norm < WORTH_REFINING * term_size;
    const bool may_be_real = residual_norm + noise > negligible;
    factor->needs_refining[j] = lost_digits && may_be_real;
    if (!factor->needs_refining[j])
        return;

    factor->needs_another_pass = true;
    if (!factor->first_undetermined && !is_determined_by_sums(factor, j, residual_norm, term_size))
        factor->first_undetermined = j;
}

static void enter_column(vri_factorisation *factor, const vri_crossprod *sums, size_t j)
{
    load_column(factor, sums, j);
    set_rounded_norm(factor, j);
    discount_rounding_of_powers(factor, j);

    const vri_dd pivot = vri_cholesky_step(factor->ctx, factor->r, j);

    vri_dd *residual = factor->work;
    find_residual(factor, j, residual);
    express_in_raw_columns(factor, sums, j, residual, factor->residuals + vri_upper(0, j));

    const double term_size = size_of_terms(residual, factor->summed_norms, 0, j + 1);
    judge_column(factor, j, pivot, term_size);
}

vr_status vri_factorise(vri_factorisation *factor, const vri_crossprod *sums)
{
    factor->needs_another_pass = false;
    factor->first_undetermined = 0;

    for (size_t j = 0; j < factor->columns; j++) {
        enter_column(factor, sums, j);

        if ((j + 1) % COLUMNS_BETWEEN_PROGRESS == 0) {
            const double share_of_work = pow((double)j / (double)factor->columns, 3);
            VRI_TRY(vri_progress(factor->ctx, "solving", share_of_work));
        }
    }
    return VR_OK;
}
