/* The weighted points that a curve is fitted to. */
#ifndef VRI_POINTS_H
#define VRI_POINTS_H

#include "analysis/analysis.h"

typedef struct vri_points {
    size_t n;
    const double *x;
    const double *y;
    const double *w;        /* weights times frequencies; NULL if all are 1 */
    double count;           /* the rows, as often as each counts */
    double tss;             /* the total sum of squares, about the weighted mean */
    const vri_frame *frame; /* the rows that they are, or NULL */
} vri_points;

static inline double vri_weight_at(const vri_points *points, size_t i)
{
    return points->w ? points->w[i] : 1;
}

/* Sets the weights, and the TSS that they give. */
void vri_points_weigh(vri_points *points, const double *w);

/* The distinct x in order, each with its total weight and mean y. `order` sorts the rows, and is in
 * scratch. The groups keep the count and TSS of the rows. */
vr_status vri_points_group(vr_context *ctx, vri_pool *pool, const vri_points *points,
                           vri_points *groups, size_t **order);

/* A hash of the frame's variables and weights, which does not depend on the order of its rows. */
vr_status vri_hash_rows(vr_context *ctx, const vri_frame *frame, uint64_t *hash);

/* For a variable whose squares would overflow or underflow. */
#define vri_refuse_units(ctx, name)                                                                \
    vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is too large or small; change its units", name)

#endif
