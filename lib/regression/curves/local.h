/* Kernel-weighted fits at any point, in O(log n) time whatever the bandwidth. A binary tree over
 * the sorted points lets a few Chebyshev nodes stand for each long run of them, as in Fong and
 * Darve (2009), "The black-box fast multipole method". That is good to about 12 digits. */
#ifndef VRI_LOCAL_H
#define VRI_LOCAL_H

#include <variate/curves.h>

#include "regression/curves/points.h"

typedef struct vri_smoother {
    vri_points points; /* distinct and ascending, with their weights */
    double bandwidth;
    int32_t kernel; /* a vr_kernel */
    bool linear;    /* local lines, and not local means */

    /* These are set by vri_smoother_index(), and hold for any bandwidth and kernel. */
    struct vri_run *runs;
    double total_weight;
} vri_smoother;

/* All but the density are NaN where too few points have weight. */
typedef struct vri_local {
    double fitted;
    double variance; /* of the fitted value, if a row of weight 1 has variance 1 */
    double leverage; /* of a row of weight 1 at this x */
    double density;
} vri_local;

/* Builds the tree, in O(n) time. */
vr_status vri_smoother_index(vr_context *ctx, vri_pool *pool, vri_smoother *smoother);

/* The fit at x, without the point `skip`. */
#define VRI_SKIP_NONE SIZE_MAX
vri_local vri_local_fit(const vri_smoother *smoother, double x, size_t skip);

/* The kernel's SD at a bandwidth of 1. */
double vri_kernel_sd(int32_t kernel);

#endif
