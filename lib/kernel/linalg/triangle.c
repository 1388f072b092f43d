/* Cholesky's factorisation and the sweep operator, in double-double: Golub and Van Loan (2013),
 * "Matrix Computations", sections 3.1 and 4.2, and Dempster (1969), "Elements of Continuous
 * Multivariate Analysis". Each loop runs down a column, which is how the triangles are stored. */
#include "kernel/linalg/triangle.h"

/* b / diagonal, or 0 for a column that has been left out. */
static inline vri_dd divide_by_diagonal(vri_dd b, vri_dd diagonal)
{
    return diagonal.hi == 0 ? vri_dd_of(0) : vri_dd_div(b, diagonal);
}

/* Forward substitution: x[k] = (b[k] - the sum of R[i][k] x[i] over i < k) / R[k][k]. */
void vri_solve_transposed(const vr_context *ctx, const vri_dd *r, size_t order, vri_dd *b)
{
    for (size_t k = 0; k < order; k++) {
        const vri_dd *column = r + vri_upper(0, k);
        const vri_dd known_part = VRI_BEST(ctx, vri_dd_dot)(column, b, k);
        b[k] = divide_by_diagonal(vri_dd_sub(b[k], known_part), column[k]);
    }
}

/* Back substitution: x[k] = b[k] / R[k][k], and then b loses x[k] times column k. */
void vri_solve_upper(const vr_context *ctx, const vri_dd *r, size_t order, vri_dd *b)
{
    for (size_t k = order; k-- > 0;) {
        const vri_dd *column = r + vri_upper(0, k);
        b[k] = divide_by_diagonal(b[k], column[k]);
        VRI_BEST(ctx, vri_dd_axpy)(b, vri_dd_negate(b[k]), column, k);
    }
}

/* The new column r solves R'r = a, where a is A's column above the diagonal. The pivot is
 * A[j][j] - r'r. */
vri_dd vri_cholesky_step(const vr_context *ctx, vri_dd *a, size_t j)
{
    vri_dd *column = a + vri_upper(0, j);
    vri_solve_transposed(ctx, a, j, column);

    const vri_dd explained = VRI_BEST(ctx, vri_dd_dot)(column, column, j);
    return vri_dd_sub(column[j], explained);
}

size_t vri_cholesky(const vr_context *ctx, vri_dd *a, size_t order, double tolerance)
{
    size_t rank = 0;

    for (size_t j = 0; j < order; j++) {
        const vri_dd pivot = vri_cholesky_step(ctx, a, j);
        vri_dd *diagonal = &a[vri_upper(j, j)];

        const bool is_kept = pivot.hi > 0 && pivot.hi > tolerance * diagonal->hi;
        *diagonal = is_kept ? vri_dd_sqrt(pivot) : vri_dd_of(0);
        rank += is_kept;
    }
    return rank;
}

/* With the pivot d = A[k][k], and i and j other than k,
 *
 *     A[i][j] -= A[i][k] A[j][k] / d,    A[i][k] /= |d|,    A[k][k] = -1 / d.
 *
 * A diagonal that has been swept is negative, so |d| gives the reverse sweep its sign. */
void vri_sweep(const vr_context *ctx, vri_dd *a, size_t order, size_t k, vri_dd *work)
{
    vri_dd *pivot_column = work;
    for (size_t i = 0; i < order; i++)
        pivot_column[i] = a[vri_upper(i, k)];
    const vri_dd inverse = vri_dd_div(vri_dd_of(1), pivot_column[k]);

    for (size_t j = 0; j < order; j++) {
        const vri_dd multiple = vri_dd_negate(vri_dd_mul(pivot_column[j], inverse));
        VRI_BEST(ctx, vri_dd_axpy)(a + vri_upper(0, j), multiple, pivot_column, j + 1);
    }

    const vri_dd absolute_inverse = inverse.hi > 0 ? inverse : vri_dd_negate(inverse);
    for (size_t i = 0; i < order; i++)
        a[vri_upper(i, k)] = vri_dd_mul(pivot_column[i], absolute_inverse);
    a[vri_upper(k, k)] = vri_dd_negate(inverse);
}
