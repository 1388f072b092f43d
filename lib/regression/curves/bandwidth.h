/* Default bandwidths for kernel regression and density estimation. */
#ifndef VRI_BANDWIDTH_H
#define VRI_BANDWIDTH_H

#include "regression/curves/smoother_errors.h"

/* Sets the bandwidth of least leave-one-out squared error. *is_at_limit says whether that is at an
 * end of the range that was searched. */
vr_status vri_cross_validate_bandwidth(vr_context *ctx, vri_smoother *smoother,
                                       const vri_smoother_rows *rows, bool *is_at_limit);

/* Silverman's rule for a density. `groups` are the distinct values, each weighted by its count. */
double vri_rule_of_thumb_bandwidth(const vri_points *groups, int32_t kernel);

#endif
