/* Cholesky factors and sweeps in double-double, on matrices kept as vri_upper() says. */
#ifndef VRI_TRIANGLE_H
#define VRI_TRIANGLE_H

#include "kernel/linalg/crossprod.h"

/* y += a x. */
VRI_KERNEL(void, vri_dd_axpy, vri_dd *y, vri_dd a, const vri_dd *x, size_t count);

/* x'y. */
VRI_KERNEL(vri_dd, vri_dd_dot, const vri_dd *x, const vri_dd *y, size_t count);

/* These two solve R'x = b and R x = b in place. A column of R whose diagonal is 0 has been left
 * out, and its element of x is 0. */
void vri_solve_transposed(const vr_context *ctx, const vri_dd *r, size_t order, vri_dd *b);
void vri_solve_upper(const vr_context *ctx, const vri_dd *r, size_t order, vri_dd *b);

/* With columns 0..j-1 already factored as R'R, turns column j above the diagonal into R's. Returns
 * the pivot, which is what those columns leave of j's sum of squares. The caller then sets the
 * diagonal: to the pivot's root, or to 0 to leave the column out. */
vri_dd vri_cholesky_step(const vr_context *ctx, vri_dd *a, size_t j);

/* Factors in place, leaving out each column whose pivot is at most `tolerance` times its diagonal.
 * Returns the rank. */
size_t vri_cholesky(const vr_context *ctx, vri_dd *a, size_t order, double tolerance);

/* Dempster's (1969) symmetric sweep. Once a set is swept, its block is minus its inverse, the block
 * between it and the rest holds regression coefficients, and the rest holds residual sums of
 * products. Sweeping k again takes it back out. `work` has room for `order` values. */
void vri_sweep(const vr_context *ctx, vri_dd *a, size_t order, size_t k, vri_dd *work);

#endif
