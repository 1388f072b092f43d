/* Summaries of a run of values that is short enough to stay in the cache. */
#ifndef VRI_SCANS_H
#define VRI_SCANS_H

#include "core/dd.h"
#include "kernel/dispatch.h"

typedef struct vri_power_sums {
    double n, min, max;
    vri_dd sum;
    double centre;     /* near the mean */
    double s2, s3, s4; /* of powers of x - centre */
} vri_power_sums;

/* For one value or more. The sum is NaN if any of them is. */
VRI_KERNEL(vri_power_sums, vri_sum_powers, const double *values, size_t count);

enum { VRI_SIEVE_BANDS = 3, VRI_SIEVE_SPILL = 4 };

typedef struct vri_sieve {
    double low[VRI_SIEVE_BANDS], high[VRI_SIEVE_BANDS];
    size_t below[VRI_SIEVE_BANDS]; /* values seen so far that are less than low */
    size_t missing;
    bool has_infinity;
} vri_sieve;

/* Copies the values that lie in any band, ends included, and returns how many. `kept` has room
 * for count + VRI_SIEVE_SPILL. */
VRI_KERNEL(size_t, vri_sift, vri_sieve *sieve, const double *values, size_t count, double *kept);

#endif
