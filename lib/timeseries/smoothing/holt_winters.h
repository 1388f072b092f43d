/* A fitted exponential smoother. */
#ifndef VRI_HOLT_WINTERS_H
#define VRI_HOLT_WINTERS_H

#include "timeseries/forecast.h"

enum { VRI_SMOOTHING_WEIGHTS = 3 };

typedef struct vri_smoothing {
    double weights[VRI_SMOOTHING_WEIGHTS]; /* alpha, beta and gamma; 0 for a part that the model
                                              lacks */
    bool multiplicative;
    double level, slope;
    double *seasons; /* a single 0 if the model has none */
    size_t period, next_season;
    uint64_t gaps; /* since the last value */
} vri_smoothing;

struct vr_holt_winters {
    vri_forecaster base;
    vri_smoothing now;
    double n, rss, residual_sd; /* of the one-step errors */
    double relative_sd;         /* of error / prediction, if errors grow with it; else 0 */
};

vri_forecasting vri_holt_winters_forecast;
vr_status vri_holt_winters_store(vri_store *store, vr_model *model);

#endif
