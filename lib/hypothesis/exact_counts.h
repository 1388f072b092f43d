/* Exact tests of counts. A two-sided p sums the outcomes no more likely than the one observed. */
#ifndef VRI_EXACT_COUNTS_H
#define VRI_EXACT_COUNTS_H

#include "hypothesis/contingency.h"

/* Outcomes whose probabilities agree to this share are equally likely. */
#define VRI_EQUALLY_LIKELY 1e-7

/* The limit of the next two tests, whose work grows as the root of the count. */
#define VRI_MOST_EXACT_COUNT 1e12

/* The p-value of the binomial test that the chance of success is p. */
double vri_binomial_test(double successes, double trials, double p, int32_t alternative);

/* The p-value of Fisher's test of a 2 x 2 table. `greater` means an odds ratio above 1. */
double vri_fisher_fourfold(const vri_counts *table, int32_t alternative);

/* The same for any table, two-sided. *p is NaN if that would take more than `steps`, or about
 * 100 MB. */
vr_status vri_fisher_test(vr_context *ctx, const vri_counts *table, double steps, double *p);

#endif
