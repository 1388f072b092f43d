/* What the charts of time series share. */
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

static inline vri_layer vri_series_line(const double *x, const double *y, size_t count)
{
    return (vri_layer){.mark = VR_MARK_LINE, .count = count, .x = x, .y = y};
}

/* Adds a line, and a point for each value between two gaps, which a line would not show. */
vr_status vri_chart_add_broken_line(vr_context *ctx, vr_report *report, vr_chart *chart,
                                    vri_layer line);

/* Draws the model's track of that name, if it has one, under its label if `in_legend`. */
vr_status vri_chart_add_track(vr_context *ctx, vr_report *report, vr_chart *chart,
                              const vri_series_model *model, const double *times, const char *name,
                              bool in_legend);

#endif
