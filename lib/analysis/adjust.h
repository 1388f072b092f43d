/* Adjusting p-values for multiple tests, so that the chance of any false rejection in the family
 * stays within the significance level. */
#ifndef VRI_ADJUST_H
#define VRI_ADJUST_H

#include "core/context.h"

/* Bonferroni's adjustment of one p-value in a family of `tests`. A NaN stays NaN. */
double vri_bonferroni(double p, double tests);

/* Holm's adjustment of p[0..count). `adjusted` may be `p`. A NaN stays NaN, and does not count as
 * a test. */
vr_status vri_holm(vr_context *ctx, const double *p, size_t count, double *adjusted);

#endif
