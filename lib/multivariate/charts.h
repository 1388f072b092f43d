/* The charts of multivariate analyses. */
#ifndef VRI_MULTIVARIATE_PAINTERS_H
#define VRI_MULTIVARIATE_PAINTERS_H

#include "analysis/chart_columns.h"
#include "multivariate/space.h"

/* Past this many, groups are not told apart by colour. */
enum { VRI_MOST_COLOURS = 7 };

/* The rows in their clusters, which count from 0, on the plane in which they vary most. */
vr_status vri_draw_clusters(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_space_options *how, const int32_t *clusters, size_t count);

#endif
