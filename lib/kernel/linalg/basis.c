/* Variances and estimability, from the basis W of a least-squares fit. Since X W is orthonormal,
 *
 *     (X'X)^-1 = W W'    and    x' (X'X)^-1 x = |W'x|^2,
 *
 * with the aliased columns of W left out. Those span the null space of X, and a row x is estimable
 * if it is orthogonal to them: Searle (1971), "Linear Models", section 5.4. */
#include <string.h>

#include "kernel/linalg/least_squares.h"

/* How far a combination that should vanish may miss, as a share of the size of its terms. */
#define ESTIMABILITY_TOLERANCE 1e-12

double vri_least_squares_inverse(const vri_least_squares *fit, size_t i, size_t j)
{
    vri_dd sum = vri_dd_of(0);

    for (size_t k = vri_max_size(i, j); k < fit->p; k++) {
        const vri_dd *w = fit->basis + vri_upper(0, k);
        if (fit->kept[k])
            sum = vri_dd_add(sum, vri_dd_mul(w[i], w[j]));
    }
    return sum.hi;
}

double vri_least_squares_unit_error(const vri_least_squares *fit, size_t j)
{
    return sqrt(vri_least_squares_inverse(fit, j, j));
}

/* w'x for each row x of the block, where w is column j of W. The result is in `room`. */
static const double *project_rows(const vr_context *ctx, const vri_least_squares *fit, size_t j,
                                  const vri_block *block, double *room)
{
    const vri_dd *w = fit->basis + vri_upper(0, j);
    double *hi = vri_strip_at(room, 0);
    double *lo = vri_strip_at(room, 1);

    VRI_BEST(ctx, vri_combine)(block, w, j + 1, hi, lo);
    return hi;
}

void vri_least_squares_variances(const vr_context *ctx, const vri_least_squares *fit,
                                 const vri_block *block, double *room, double *variances)
{
    memset(variances, 0, block->rows * sizeof *variances);

    for (size_t j = 0; j < fit->p; j++) {
        if (!fit->kept[j])
            continue;

        const double *projections = project_rows(ctx, fit, j, block, room);
        for (size_t i = 0; i < block->rows; i++)
            variances[i] += projections[i] * projections[i];
    }
}

void vri_blank_inestimable_rows(const vr_context *ctx, const vri_least_squares *fit,
                                const vri_crossprod *sums, const vri_block *block, double *room,
                                double *values)
{
    for (size_t j = 1; j < fit->p; j++) {
        if (fit->kept[j])
            continue;

        const vri_dd *null_vector = fit->basis + vri_upper(0, j);
        const double *misses = project_rows(ctx, fit, j, block, room);

        /* The column's usual size gives a scale even to a row whose terms are all near zero. */
        const double mean_square = vri_crossprod_raw(sums, j, j).hi / vri_crossprod_weight(sums);
        const double usual_size = sqrt(mean_square);

        for (size_t i = 0; i < block->rows; i++) {
            double size = usual_size;
            for (size_t k = 0; k <= j; k++)
                size += fabs(null_vector[k].hi * block->columns[k].hi[i]);

            if (fabs(misses[i]) > ESTIMABILITY_TOLERANCE * size)
                values[i] = NAN;
        }
    }
}
