/* Ranks and ties. The calls honour frequencies, take O(n) time, and give arrays in scratch. */
#ifndef VRI_RANKS_H
#define VRI_RANKS_H

#include "kernel/sample.h"

static inline double vri_frequency(vri_sample x, size_t i)
{
    return x.frequencies ? x.frequencies[i] : 1;
}

/* The sum of the frequencies, NaNs included. */
double vri_count_of(vri_sample x);

/* Fails, naming the row, if a value is infinite. */
vr_status vri_refuse_infinite(vr_context *ctx, vri_sample x);

/* Each row's rank from 1, ties sharing their mean; NaN stays NaN. `tie_sum`, which may be NULL, is
 * the sum of t^3 - t over groups of t equal values. */
vr_status vri_ranks(vr_context *ctx, vri_sample x, double **midranks, double *tie_sum);

/* The distinct values in ascending order, without NaN, and how often each occurs. */
vr_status vri_tally(vr_context *ctx, vri_sample x, vri_sample *distinct);

/* A quicker form of that: if x has no frequencies, nor has the result, and equal values stay apart.
 */
vr_status vri_ascending(vr_context *ctx, vri_sample x, vri_sample *out);

/* Steps over the values equal to the one at *place, and returns their count. */
static inline double vri_take_equal(vri_sample ascending, size_t *place)
{
    const double value = ascending.values[*place];
    double count = 0;

    do {
        count += vri_frequency(ascending, *place);
        ++*place;
    } while (*place < ascending.n && ascending.values[*place] == value);
    return count;
}

#endif
