/* Standard errors that allow for unequal variances, or for autocorrelation too. */
#ifndef VRI_LM_SANDWICH_H
#define VRI_LM_SANDWICH_H

#include "regression/linear/lm.h"

/* Gives a fitted model the sandwich that its options name, and replaces its standard errors. */
vr_status vri_lm_make_robust(vr_context *ctx, vr_lm *lm, const vri_frame *frame);

/* The rest need a model that has a sandwich. */

/* The standard error of a combination of the effects, whose p multiples lie `stride` apart. NaN
 * where the residuals hold no measure of it. */
double vri_lm_robust_error(const vr_lm *lm, const double *combination, size_t stride);

/* The covariance of the coefficients of two columns. O(p^2) time. */
double vri_lm_robust_covariance(const vr_lm *lm, size_t a, size_t b);

/* Wald's F for the test that every slope is zero. It is undefined if the sandwich is singular. */
vr_status vri_lm_robust_f(vr_context *ctx, const vr_lm *lm, double *f, bool *is_defined);

#endif
