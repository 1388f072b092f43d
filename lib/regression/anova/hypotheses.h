/* The sums of squares of the terms of a fitted model, of type 1, 2 or 3. */
#ifndef VRI_HYPOTHESES_H
#define VRI_HYPOTHESES_H

#include "regression/anova/sums_of_squares.h"

/* Fills in model->terms and model->constant, in scratch. `noise` has for each response the largest
 * effect that the rounding of its data could explain; one within that counts as 0. */
vr_status vri_test_terms(vr_context *ctx, vri_sums_of_squares *model, const double *noise);

#endif
