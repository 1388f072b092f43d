/* How many eigenvalues of a correlation matrix are larger than chance would make them. */
#ifndef VRI_PARALLEL_ANALYSIS_H
#define VRI_PARALLEL_ANALYSIS_H

#include "multivariate/common.h"

enum { VRI_PARALLEL_SAMPLES = 100 };

/* Each array has a value for each eigenvalue, largest first. */
typedef struct vri_parallel_analysis {
    double *observed;
    double *random_mean;
    double *random_95;   /* the 95th percentile */
    size_t above_chance; /* the leading eigenvalues that pass their percentile */
} vri_parallel_analysis;

/* For the correlations r of n rows. `pool` must not be scratch. O(p^3) time for each sample,
 * whatever n is. */
vr_status vri_parallel_analysis_of(vr_context *ctx, vri_pool *pool, vri_matrix r, double n,
                                   uint64_t seed, vri_parallel_analysis *out);

#endif
