/* One-pass summaries of a run of values that is short enough to stay in the cache: the inner loops
 * of the moments and the quantiles. */
#ifndef VRI_SCANS_H
#define VRI_SCANS_H

#include "core/dd.h"
#include "kernel/dispatch.h"

/* Sums of powers */

typedef struct vri_power_sums {
    double n;
    double min;
    double max;
    vri_dd sum;

    double centre; /* near the mean */
    double s2;     /* the sum of (x - centre)^2 */
    double s3;     /* of cubes */
    double s4;     /* of fourth powers */
} vri_power_sums;

/* One core reads memory faster from several places at once than from one. */
enum { VRI_STREAMS = 4, VRI_STREAM_STEP = 4 };

/* VRI_STREAMS stretches of values, and then a few that are left over. */
typedef struct vri_run_of_values {
    const double *values;
    size_t length; /* of each stretch: a multiple of VRI_STREAM_STEP */
    size_t stride; /* from the start of one stretch to the next */
    size_t rest;   /* values that start one stride after the last stretch does */
} vri_run_of_values;

/* The whole of an array, as a run. */
static inline vri_run_of_values vri_run_of(const double *values, size_t count)
{
    const size_t length = count / VRI_STREAMS / VRI_STREAM_STEP * VRI_STREAM_STEP;

    return (vri_run_of_values){
        .values = values,
        .length = length,
        .stride = length,
        .rest = count - VRI_STREAMS * length,
    };
}

/* For one value or more. The sum is NaN if any of them is, or is too large to sum. `before` is the
 * result for the last run, or zeroed. */
VRI_KERNEL(vri_power_sums, vri_sum_powers, vri_run_of_values run, const vri_power_sums *before);

/* Sifting out the values that lie in a few narrow bands */

enum { VRI_SIEVE_BANDS = 3, VRI_SIEVE_SPILL = 4 };

typedef struct vri_sieve {
    double low[VRI_SIEVE_BANDS];
    double high[VRI_SIEVE_BANDS];

    /* Of the values seen so far. */
    size_t below[VRI_SIEVE_BANDS]; /* how many are less than `low` */
    size_t missing;
    bool has_infinity;
} vri_sieve;

/* Copies the values that lie in any band, ends included, and returns how many. `kept` has room
 * for count + VRI_SIEVE_SPILL. */
VRI_KERNEL(size_t, vri_sift, vri_sieve *sieve, const double *values, size_t count, double *kept);

#endif
