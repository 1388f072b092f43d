/* Order statistics of all the sums a[i] + b[j], found without listing them. */
#ifndef VRI_PAIR_SUMS_H
#define VRI_PAIR_SUMS_H

#include "kernel/ranks.h"

/* A sum counts as often as the product of its values' frequencies. */
typedef struct vri_pair_sums {
    vri_sample a;
    vri_sample b;
    double *b_before;  /* the count of b's values before each place; NULL without frequencies */
    bool is_unordered; /* a is b, and only the pairs i <= j count */
    double total;      /* the count of all the sums */
} vri_pair_sums;

/* Of two ascending samples; or if b is NULL, of the unordered pairs of a. No sum may overflow. */
vr_status vri_pair_sums_of(vr_context *ctx, vri_sample a, const vri_sample *b, vri_pair_sums *out);

/* What the passes so far have shown, which starts each search near its end. */
typedef struct vri_secant {
    double trial;   /* the value last tried */
    double count;   /* of the sums up to it */
    double spacing; /* of the sums near it */
    double noise;   /* a change of count that says little about the spacing */
} vri_secant;

/* Finds the median of the sums, and starts `secant` for later searches. */
vr_status vri_median_sum(vr_context *ctx, const vri_pair_sums *sums, vri_secant *secant,
                         double *out);

/* The least sum that has more than `count` sums at or below it. */
vr_status vri_sum_past(vr_context *ctx, const vri_pair_sums *sums, double count, vri_secant *secant,
                       double *out);

#endif
