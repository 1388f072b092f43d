/* Kernel-weighted fits at any point, in O(log n) time whatever the bandwidth. A binary tree over
 * the sorted points lets a few Chebyshev nodes stand for each long run of them, as in Fong and
 * Darve (2009), "The black-box fast multipole method". That is good to about 12 digits. */
#ifndef VRI_LOCAL_H
#define VRI_LOCAL_H

#include "regression/curves/curve.h"

typedef struct vri_smoother {
    vri_points points; /* distinct and ascending */
    struct vri_run *runs;
    double bandwidth, total_weight;
    int32_t kernel;
    bool linear;
} vri_smoother;

/* All but the density are NaN where too few points have weight. */
typedef struct vri_local {
    double fitted;
    double variance; /* of the fitted value, for unit variance of a row */
    double leverage; /* of a row at this x */
    double density;
} vri_local;

vr_status vri_smoother_index(vr_context *ctx, vri_pool *pool, vri_smoother *smoother);

/* Leaves out the point `skip`, unless that is SIZE_MAX. */
vri_local vri_local_fit(const vri_smoother *smoother, double x, size_t skip);

/* The kernel's SD at a bandwidth of 1. */
double vri_kernel_sd(int32_t kernel);

#endif
