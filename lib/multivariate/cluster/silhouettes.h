/* How well rows sit in their clusters, and the table of clusters. Clusters count from 0. */
#ifndef VRI_SILHOUETTES_H
#define VRI_SILHOUETTES_H

#include "multivariate/space.h"

/* Each object's silhouette width, in scratch; NaN if there is only one cluster. O(n^2) time. */
vr_status vri_silhouettes(vr_context *ctx, const vri_space *space, const int32_t *clusters,
                          size_t count, double **widths);

/* Adds the table of clusters, with their total. The silhouettes are those of `sample`, which may be
 * all the rows. `sums_of_squares` may be NULL. */
vr_status vri_report_clusters(vr_context *ctx, vr_report *report, size_t count, const double *sizes,
                              const double *sums_of_squares, const vri_space *sample,
                              const int32_t *sample_clusters);

#endif
