/* The clusters of k-means. */
#include "multivariate/cluster/cluster_chart.h"
#include "multivariate/cluster/kmeans.h"

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_kmeans *fit = (const vr_kmeans *)subject->model;
    const vri_space_options scaling = vri_kmeans_space_options(subject->options);
    return vri_draw_clusters(ctx, report, subject->frame, &scaling, fit->clusters,
                             fit->centres.columns);
}

const vri_painting vri_kmeans_charts = {.paint = paint};
