#ifndef VRI_MOMENTS_H
#define VRI_MOMENTS_H

#include "formula/frame.h"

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

/* G1 and G2: Joanes and Gill (1998), "Comparing measures of sample skewness and kurtosis". */
double vri_skewness(const vri_moments *m);
double vri_kurtosis(const vri_moments *m);

#endif
