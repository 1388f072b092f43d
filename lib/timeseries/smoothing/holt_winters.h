/* A fitted exponential smoother. */
#ifndef VRI_HOLT_WINTERS_H
#define VRI_HOLT_WINTERS_H

#include "timeseries/forecast.h"
#include "timeseries/smoothing/smoother.h"

struct vr_holt_winters {
    vri_forecaster base;
    vri_smoothing now;

    /* Of the one-step errors. They are saved as one record, in this order. */
    double n;
    double rss;
    double residual_sd;
    double relative_sd; /* of error / prediction, if errors grow with it; else 0 */
};

/* What the caller said of the trend, as a vr_switch. A weight for the slope asks for one. */
int32_t vri_trend_asked(const vr_holt_winters_options *opt);

vr_status vri_holt_winters_fit(vr_context *ctx, const vri_frame *frame, vr_model *model);
vri_forecasting vri_holt_winters_forecast;

#endif
