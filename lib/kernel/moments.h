/* The mean, variance, skewness, kurtosis and range of a sample. */
#ifndef VRI_MOMENTS_H
#define VRI_MOMENTS_H

#include <variate/descriptives.h>

#include "kernel/moment_sums.h"

/* What the values leave undefined is NaN. An infinite value shows in min or max, and leaves only
 * those and n defined. */
typedef struct vri_moments {
    double n;
    double mean;
    double variance; /* divided by n - 1; exactly 0 for a constant */
    double sd;

    /* Central moments, divided by n. */
    double m2;
    double m3;
    double m4;

    double min;
    double max;
    double sum;
    double mean_lo; /* what `mean` lost to rounding, for differences of close means */

    /* Like sd, these are right even where m2 overflows. */
    double g1; /* m3 / m2^1.5 */
    double g2; /* m4 / m2^2 - 3 */
} vri_moments;

/* Honours frequencies and skips NaN. Reads memory once and allocates nothing. */
vri_moments vri_moments_of(const vr_context *ctx, vri_sample x);

/* The same on the context's threads; with one, it allocates nothing. */
vr_status vri_moments_on_threads(vr_context *ctx, vri_sample x, vri_moments *out);

/* The same from sums, which may have been made in parts. */
vri_moments vri_moments_from(vri_moment_sums sums);

/* The public form, with the count of missing values. */
vr_moments_result vri_moments_result(const vri_moments *m, double missing);

/* G1 and G2, the forms of g1 and g2 that SPSS and Excel give. */
double vri_skewness(const vri_moments *m);
double vri_kurtosis(const vri_moments *m);

#endif
