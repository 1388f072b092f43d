/* A fitted exponential smoother. */
#ifndef VRI_HOLT_WINTERS_H
#define VRI_HOLT_WINTERS_H

#include "timeseries/forecast.h"
#include "timeseries/smoothing/smoother.h"

struct vr_holt_winters {
    vri_forecaster base;
    vri_smoothing now;
    double n, rss, residual_sd; /* of the one-step errors */
    double relative_sd;         /* of error / prediction, if errors grow with it; else 0 */
};

vri_forecasting vri_holt_winters_forecast;
vr_status vri_holt_winters_store(vri_store *store, vr_model *model);

#endif
