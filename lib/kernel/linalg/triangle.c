#include "kernel/linalg/triangle.h"

void vri_solve_transposed(const vr_context *ctx, const vri_dd *r, size_t order, vri_dd *b)
{
    for (size_t k = 0; k < order; k++) {
        const vri_dd *column = r + vri_upper(0, k);
        const vri_dd rest = vri_dd_sub(b[k], VRI_BEST(ctx, vri_dd_dot)(column, b, k));
        b[k] = column[k].hi == 0 ? vri_dd_of(0) : vri_dd_div(rest, column[k]);
    }
}

void vri_solve_upper(const vr_context *ctx, const vri_dd *r, size_t order, vri_dd *b)
{
    for (size_t k = order; k-- > 0;) {
        const vri_dd *column = r + vri_upper(0, k);
        b[k] = column[k].hi == 0 ? vri_dd_of(0) : vri_dd_div(b[k], column[k]);
        VRI_BEST(ctx, vri_dd_axpy)(b, vri_dd_negate(b[k]), column, k);
    }
}

vri_dd vri_cholesky_step(const vr_context *ctx, vri_dd *a, size_t j)
{
    vri_dd *column = a + vri_upper(0, j);
    vri_solve_transposed(ctx, a, j, column);
    return vri_dd_sub(column[j], VRI_BEST(ctx, vri_dd_dot)(column, column, j));
}

size_t vri_cholesky(const vr_context *ctx, vri_dd *a, size_t order, double tolerance)
{
    size_t rank = 0;
    for (size_t j = 0; j < order; j++) {
        const vri_dd pivot = vri_cholesky_step(ctx, a, j);
        vri_dd *diagonal = &a[vri_upper(j, j)];
        const bool kept = pivot.hi > 0 && pivot.hi > tolerance * diagonal->hi;
        *diagonal = kept ? vri_dd_sqrt(pivot) : vri_dd_of(0);
        rank += kept;
    }
    return rank;
}

void vri_sweep(const vr_context *ctx, vri_dd *a, size_t order, size_t k, vri_dd *work)
{
    for (size_t i = 0; i < order; i++)
        work[i] = a[vri_upper(i, k)];
    const vri_dd inverse = vri_dd_div(vri_dd_of(1), work[k]);
    for (size_t j = 0; j < order; j++) {
        const vri_dd multiple = vri_dd_negate(vri_dd_mul(work[j], inverse));
        VRI_BEST(ctx, vri_dd_axpy)(a + vri_upper(0, j), multiple, work, j + 1);
    }
    /* A swept diagonal is negative, which is how the reverse sweep gets its sign. */
    const vri_dd scale = inverse.hi > 0 ? inverse : vri_dd_negate(inverse);
    for (size_t i = 0; i < order; i++)
        a[vri_upper(i, k)] = vri_dd_mul(work[i], scale);
    a[vri_upper(k, k)] = vri_dd_negate(inverse);
}
