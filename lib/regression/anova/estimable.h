/* Linear functions of a model's coefficients, and whether the data determine them.
 *
 * A function is held as design.p coordinates. At a column that the fit kept, the coordinate is in
 * the fit's orthonormal basis. At an aliased one, it is the amount by which the function depends on
 * what the data cannot tell. The function is estimable if all of those are 0. */
#ifndef VRI_ESTIMABLE_H
#define VRI_ESTIMABLE_H

#include "regression/anova/sums_of_squares.h"

/* A function that depends less than this on aliased columns, in units of their norms, does not. */
#define VRI_UNDETERMINED 1e-9

/* Both are NaN if the function is not estimable. */
typedef struct vri_estimate {
    double value;
    double std_error;
} vri_estimate;

/* Adds `multiple` times coefficient j to a function. */
void vri_add_coefficient(const vri_sums_of_squares *model, size_t j, double multiple,
                         vri_dd *function);

/* The function's value in the fit of one response. It means nothing unless that is estimable. */
vri_dd vri_function_value(const vr_context *ctx, const vri_sums_of_squares *model,
                          const vri_dd *function, size_t response);

/* That value with its standard error, in a response that has this error sum of squares. */
vri_estimate vri_function_estimate(const vri_sums_of_squares *model, const vri_dd *function,
                                   vri_dd value, double error_sum_sq);

#endif
