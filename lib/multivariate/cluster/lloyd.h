/* Lloyd's iteration for k-means. */
#ifndef VRI_LLOYD_H
#define VRI_LLOYD_H

#include "multivariate/distances.h"

/* Moves the centres, a column each, until every point is nearest to the mean of its own cluster;
 * or until a step takes less than the share `least_gain`, which may be 0, off the sum of squares.
 * There must be as many distinct points as centres. `clusters` takes a number from 0 for each
 * point. The result does not depend on the thread count. */
vr_status vri_lloyd(vr_context *ctx, vri_matrix points, vri_matrix centres, double least_gain,
                    int32_t *clusters);

#endif
