/* The chart that both kinds of clustering share. */
#ifndef VRI_CLUSTER_CHART_H
#define VRI_CLUSTER_CHART_H

#include "multivariate/group_chart.h"
#include "multivariate/space.h"

/* The rows in their clusters, which count from 0, on the plane in which they vary most. */
vr_status vri_draw_clusters(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_space_options *scaling, const int32_t *clusters,
                            size_t count);

#endif
