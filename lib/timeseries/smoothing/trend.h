/* A fitted trend. */
#ifndef VRI_TREND_H
#define VRI_TREND_H

#include "timeseries/forecast.h"

/* Column 0 is the constant; then come the powers, and the seasons from the second. */
struct vr_trend {
    vri_forecaster base;
    size_t degree, period;
    bool exponential;
    vri_least_squares fit;
    double n, df_residual, rss, residual_sd, r_squared;
    vri_monotonic monotonic;
};

/* Sets the degree, period and curve. */
void vri_trend_take_options(vr_trend *trend);

vri_forecasting vri_trend_forecast;
vr_status vri_trend_store(vri_store *store, vr_model *model);

#endif
