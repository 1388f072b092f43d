/* Curves that are linear in their coefficients: y = b0 + b1 t1(x) + b2 t2(x) + ... */
#ifndef VRI_BASIS_H
#define VRI_BASIS_H

#include <variate/curves.h>

#include "regression/curves/points.h"

typedef struct vri_basis vri_basis;
struct vri_basis {
    size_t count; /* of terms, with the constant, which is term 0 even if it is not used */
    bool intercept;
    void (*terms)(const vri_basis *self, double x, vri_dd *terms); /* sets terms 1 onwards */
    const double *breaks;                                          /* of a piecewise line */
    size_t break_count;
};

vri_basis vri_polynomial(size_t degree, bool intercept);

/* Fits curve->basis, and sets all the rest. The estimates are named b0 to b3, so a caller with more
 * must name them itself. */
vr_status vri_fit_basis(vr_context *ctx, vri_pool *pool, const vri_points *points, vr_curve *curve);

vr_curve_point vri_basis_at(const vr_curve *curve, double x, double weight);

/* Makes estimate j a linear combination of the basis's coefficients, with its covariances. */
void vri_set_combination(vr_curve *curve, size_t j, const vri_dd *multipliers);

#endif
