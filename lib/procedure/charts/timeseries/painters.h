/* The charts of time series. */
#ifndef VRI_SERIES_PAINTERS_H
#define VRI_SERIES_PAINTERS_H

#include "procedure/charts/columns.h"
#include "timeseries/series.h"

typedef struct vri_timeline {
    vri_axis axis;
    double *times; /* of each step; with no time variable, they count from 1 */
} vri_timeline;

vr_status vri_timeline_of(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                          size_t steps, vri_timeline *out);

vr_status vri_paint_forecaster(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_decompose(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_stationarity(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_acf(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_spectrum(vr_context *ctx, const vri_subject *subject, vr_report *report);
vr_status vri_paint_control_chart(vr_context *ctx, const vri_subject *subject, vr_report *report);

#endif
