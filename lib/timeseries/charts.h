/* The charts of time series. */
#ifndef VRI_SERIES_PAINTERS_H
#define VRI_SERIES_PAINTERS_H

#include "analysis/chart_columns.h"
#include "timeseries/series.h"

typedef struct vri_timeline {
    vri_axis axis;
    double *times; /* of each step; with no time variable, they count from 1 */
} vri_timeline;

vr_status vri_timeline_of(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                          size_t steps, vri_timeline *out);

#endif
