/* Tests of equal variances, for variance-test and for the t-test of two groups. */
#ifndef VRI_VARIANCES_H
#define VRI_VARIANCES_H

#include "hypothesis/results.h"
#include "kernel/sample.h"

/* The F test of the first group's variance over the second's. NaN unless both vary. */
vri_test vri_variance_ratio_test(const vr_context *ctx, const vri_sample groups[2],
                                 int32_t alternative, double conf_level);

/* The table `variances`: the F test if there are two groups, and Bartlett's and Levene's tests. */
vr_status vri_report_variance_tests(vr_context *ctx, vr_report *report, const vri_sample *groups,
                                    size_t count, int32_t alternative, double conf_level);

#endif
