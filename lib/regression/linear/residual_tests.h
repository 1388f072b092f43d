/* The tests of normality and equal spread that regression and analysis of variance share. */
#ifndef VRI_RESIDUAL_TESTS_H
#define VRI_RESIDUAL_TESTS_H

#include "hypothesis/assumptions.h"

/* Each is all NaN where it is undefined. */
typedef struct vri_spread_tests {
    vri_test bartlett;
    vri_test levene;
    vri_test brown_forsythe;
} vri_spread_tests;

/* Tests that `count` groups of residuals have equal variances. `codes` numbers each residual's
 * group from 0. A group of one row has no spread, and is left out. */
vr_status vri_test_spread(vr_context *ctx, vri_sample residuals, int32_t *codes, size_t count,
                          double conf_level, vri_spread_tests *out);

/* A sample for each such group, in scratch. */
vr_status vri_split_by_codes(vr_context *ctx, vri_sample sample, int32_t *codes, size_t count,
                             vri_sample **groups);

/* Says why the Shapiro-Wilk test is missing, if n rows are too many for it. */
void vri_note_shapiro_wilk_limit(vr_report *report, double n);

#endif
