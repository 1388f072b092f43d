/* Ranks and ties. The calls honour frequencies, take O(n) time, and give arrays in scratch. */
#ifndef VRI_RANKS_H
#define VRI_RANKS_H

#include "formula/frame.h"

static inline double vri_frequency(vri_sample x, size_t i)
{
    return x.frequencies ? x.frequencies[i] : 1;
}

vr_status vri_refuse_infinite(vr_context *ctx, vri_sample x);

/* Each row's rank from 1, ties sharing their mean; NaN stays NaN. `tie_sum`, which may be NULL, is
 * the sum of t^3 - t over groups of t equal values. */
vr_status vri_ranks(vr_context *ctx, vri_sample x, double **midranks, double *tie_sum);

/* The distinct values in ascending order, without NaN, and how often each occurs. */
vr_status vri_tally(vr_context *ctx, vri_sample x, vri_sample *distinct);

#endif
