#ifndef VRI_MOMENTS_H
#define VRI_MOMENTS_H

#include <variate/descriptives.h>

#include "core/dd.h"
#include "kernel/sample.h"

/* What the values leave undefined is NaN. An infinite value shows in min or max, and leaves only
 * those and n defined. */
typedef struct vri_moments {
    double n, mean, variance, sd; /* the variance is divided by n - 1; exactly 0 for a constant */
    double m2, m3, m4;            /* central moments, divided by n */
    double min, max, sum;
    double mean_lo; /* what `mean` lost to rounding, for differences of close means */
    double g1, g2;  /* m3 / m2^1.5 and m4 / m2^2 - 3; like sd, right even where m2 overflows */
} vri_moments;

/* Honours frequencies and skips NaN. Reads memory once and allocates nothing. */
vri_moments vri_moments_of(const vr_context *ctx, vri_sample x);

/* The same on the context's threads; with one, it allocates nothing. */
vr_status vri_moments_on_threads(vr_context *ctx, vri_sample x, vri_moments *out);

/* The same in parts, which merge. Zeroed is empty. */
typedef struct vri_moment_sums {
    double n, min, max;
    /* The sum, and sums of powers about the mean, in a unit that follows from min and max. */
    vri_dd sum, s2;
    double s3, s4;
} vri_moment_sums;

vri_moment_sums vri_moment_sums_of(const vr_context *ctx, vri_sample x);
void vri_moment_sums_merge(vri_moment_sums *all, vri_moment_sums part);
vri_moments vri_moments_from(vri_moment_sums all);

vr_moments_result vri_moments_result(const vri_moments *m, double missing);

/* G1 and G2: Joanes and Gill (1998), "Comparing measures of sample skewness and kurtosis". */
double vri_skewness(const vri_moments *m);
double vri_kurtosis(const vri_moments *m);

#endif
