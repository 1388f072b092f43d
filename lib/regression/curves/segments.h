/* Straight lines in segments, separate or joined, with breaks that are given or estimated. */
#ifndef VRI_SEGMENTS_H
#define VRI_SEGMENTS_H

#include "regression/curves/curve.h"
#include "regression/curves/joins.h"

enum { VRI_MAX_BREAKS = 20 };

/* Its coefficients are each segment's intercept and slope, and then any estimated breaks. */
typedef struct vri_segments {
    vr_curve curve;
    size_t count; /* of breaks */
    double breaks[VRI_MAX_BREAKS];
    bool continuous;
    bool estimated;
    vri_interval intervals[VRI_MAX_ESTIMATED_BREAKS]; /* of estimated joins, unless it is loaded */
} vri_segments;

static inline bool vri_has_estimated_joins(const vri_segments *segments)
{
    return segments->continuous && segments->estimated;
}

/* Each of these fits the lines, given `continuous`. */
vr_status vri_segments_fit_given(vr_context *ctx, const vri_points *points, vr_numbers breaks,
                                 vri_segments *segments);
vr_status vri_segments_fit_estimated(vr_context *ctx, const vri_points *points, size_t count,
                                     vri_segments *segments);

/* For segments whose records are being loaded: sets what follows from their breaks. */
void vri_segments_restore(vri_segments *segments);

#endif
