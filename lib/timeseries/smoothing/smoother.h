/* The recursions of exponential smoothing, and the estimation of their weights. */
#ifndef VRI_SMOOTHER_H
#define VRI_SMOOTHER_H

#include "timeseries/series.h"

enum { VRI_ALPHA, VRI_BETA, VRI_GAMMA, VRI_SMOOTHING_WEIGHTS };

typedef struct vri_smoothing {
    double weights[VRI_SMOOTHING_WEIGHTS]; /* 0 for a part that the model lacks */
    bool multiplicative;
    double level;
    double slope;
    double *seasons; /* a single 0 if the model has none */
    size_t period;
    size_t next_season;
    uint64_t gaps; /* since the last value */
} vri_smoothing;

/* The value expected so many steps ahead, which fall in a season of this size. */
static inline double vri_smoothing_predict(const vri_smoothing *s, size_t ahead, double season)
{
    const double line = s->level + (double)ahead * s->slope;
    return s->multiplicative ? line * season : line + season;
}

/* Takes the next value, and returns its one-step error. A gap is taken to be just as predicted. */
static inline double vri_smoothing_advance(vri_smoothing *s, double x)
{
    double *season = &s->seasons[s->next_season];
    const double error = x - vri_smoothing_predict(s, 1, *season);

    s->next_season = s->next_season + 1 == s->period ? 0 : s->next_season + 1;
    s->level += s->slope;
    s->gaps = isnan(x) ? s->gaps + 1 : 0;
    if (isnan(x))
        return error;

    const double change = s->weights[VRI_ALPHA] * (s->multiplicative ? error / *season : error);
    s->level += change;
    s->slope += s->weights[VRI_BETA] * change;

    const double seen_season = s->multiplicative ? x / s->level : x - s->level;
    *season += s->weights[VRI_GAMMA] * (seen_season - *season);
    return error;
}

/* A smoother at the start of a series. */
typedef struct vri_smoother {
    const vri_series *x;
    size_t first;                        /* the first step that is predicted */
    vri_smoothing start;                 /* the state before it */
    bool is_free[VRI_SMOOTHING_WEIGHTS]; /* the weight is to be estimated */
} vri_smoother;

/* Sets the free weights to those that minimise the squared one-step errors. */
vr_status vri_smoother_estimate(vr_context *ctx, vri_smoother *smoother);

/* Whether a slope would improve a smoother that has none, and whose weights are estimated. */
vr_status vri_smoother_needs_trend(vr_context *ctx, const vri_smoother *level_only, bool *needed);

#endif
