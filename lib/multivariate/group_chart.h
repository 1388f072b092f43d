/* Rows in their classes or clusters, for the charts of those analyses. */
#ifndef VRI_GROUP_CHART_H
#define VRI_GROUP_CHART_H

#include "analysis/chart_columns.h"
#include "kernel/linalg/matrix.h"

/* Past this many, groups are not told apart by colour. */
enum { VRI_MOST_COLOURS = 7 };

typedef struct vri_grouped_points {
    size_t n;
    const double *x;
    const double *y;
    const int32_t *codes;     /* each point's group; negative if it has none */
    const char *const *names; /* of the groups */
    vri_matrix centres;       /* a row a group; the first two columns are x and y */
} vri_grouped_points;

/* Adds the points, and the centre of each group. */
vr_status vri_chart_add_groups(vr_context *ctx, vr_report *report, vr_chart *chart,
                               const vri_grouped_points *points);

#endif
