/* The null distributions of Wilcoxon's V and of Mann and Whitney's U. */
#ifndef VRI_RANK_DISTRIBUTIONS_H
#define VRI_RANK_DISTRIBUTIONS_H

#include "analysis/inference.h"

/* Midranks are whole when doubled, so for the statistic T, mass[s] is P(2 T = s). In scratch. */
typedef struct vri_rank_distribution {
    double *mass;
    size_t count;
} vri_rank_distribution;

/* Of V, for n differences. `doubled_ranks` holds twice the midranks in ascending order, or is NULL
 * if there are no ties. */
vr_status vri_signed_rank_distribution(vr_context *ctx, const size_t *doubled_ranks, size_t n,
                                       vri_rank_distribution *out);

/* Of the U of a group of m, against a group of n. The ranks are those of both together. */
vr_status vri_rank_sum_distribution(vr_context *ctx, const size_t *doubled_ranks, size_t m,
                                    size_t n, vri_rank_distribution *out);

double vri_rank_exact_p(vri_rank_distribution null, double statistic, int32_t alternative);

/* With a continuity correction. `excess` is the statistic less its mean. */
double vri_rank_normal_p(double excess, double variance, int32_t alternative);

#endif
