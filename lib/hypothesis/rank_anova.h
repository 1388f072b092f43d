/* The Kruskal-Wallis and Friedman tests, as numbers. Each divides by the observed variance of the
 * ranks, which is the correction for ties. */
#ifndef VRI_RANK_ANOVA_H
#define VRI_RANK_ANOVA_H

#include "analysis/inference.h"
#include "hypothesis/hypothesis.h"

#define VRI_RANK_ANOVA_METHOD "chi-square approximation, corrected for ties"

#define VRI_RANK_ANOVA_OPTIONS(T) VRI_CONF_LEVEL(T), VRI_FREQUENCIES(T), VRI_FILTER(T)

/* Of "x ~ g". */
vr_status vri_kruskal_wallis(vr_context *ctx, const vri_frame *frame, double conf_level,
                             vri_test *out);

/* Of "a + b + c". */
vr_status vri_friedman(vr_context *ctx, const vri_frame *frame, double conf_level, vri_test *out);

#endif
