/* What a test gives, and whether its p-value is to be exact. */
#ifndef VRI_RESULTS_H
#define VRI_RESULTS_H

#include <variate/hypothesis.h>

#include "analysis/inference.h"

/* A result with every statistic undefined. A test then sets those that it has. */
vr_test_result vri_blank_result(double n);

/* A result with only the statistic, df, p-value and critical value. */
vr_test_result vri_result_of(double n, vri_test test);

/* Rank and Kolmogorov-Smirnov tests are exact by default up to this size of group. */
enum { VRI_EXACT_BY_DEFAULT = 50 };

/* Sets *exact as the vr_switch `asked` says, or if that is VR_AUTO, by the size of the largest
 * group. Refuses an exact test that is not within its limit; `limit` completes "is limited to". */
vr_status vri_choose_exact(vr_context *ctx, int32_t asked, double largest_group, bool within_limit,
                           const char *limit, int32_t *exact);

#endif
