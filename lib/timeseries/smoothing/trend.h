/* A fitted trend. */
#ifndef VRI_TREND_H
#define VRI_TREND_H

#include "model/estimates.h"
#include "timeseries/forecast.h"

/* Column 0 is the constant; then come the powers, and the seasons from the second. */
struct vr_trend {
    vri_forecaster base;
    size_t degree;
    size_t period; /* 1 if there is none */
    bool exponential;
    vri_least_squares fit;
    const char **names; /* of the coefficients */
    double residual_sd;

    /* For the report. A loaded model has its report already, and lacks these. */
    double n;
    double df_residual;
    double rss;
    double r_squared;
    vri_monotonic monotonic;
};

/* Sets the fit and its statistics. The degree, period and curve must have been set. */
vr_status vri_trend_regress(vr_context *ctx, const vri_series *x, vr_trend *trend);

/* The fitted polynomial at a step, which counts from 0; for an exponential trend, its logarithm. */
vri_dd vri_trend_at(const vr_trend *trend, uint64_t step);

vr_status vri_trend_name_coefficients(vr_context *ctx, vr_trend *trend);
void vri_trend_estimates(const vr_model *model, vri_estimates *out);

vri_forecasting vri_trend_forecast;

#endif
