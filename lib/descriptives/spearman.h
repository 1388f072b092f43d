/* The exact test of Spearman's rho, for small samples. */
#ifndef VRI_SPEARMAN_H
#define VRI_SPEARMAN_H

#include <variate/descriptives.h>

#include "core/string_set.h"
#include "kernel/sample.h"

enum { VRI_SPEARMAN_EXACT_BELOW = 10 };

/* All that the null distribution depends on. Bit i is set if a run of equal values ends at place i
 * of the sorted sample, so the highest bit gives the sample's size. */
typedef uint16_t vri_tie_pattern;

/* Of fewer than VRI_SPEARMAN_EXACT_BELOW values, counted with their frequencies. */
vr_status vri_tie_pattern_of(vr_context *ctx, vri_sample x, vri_tie_pattern *out);

/* The null distributions that have been counted so far, in scratch. Zeroed is empty. */
typedef struct vri_spearman_cache {
    vri_string_set keys;
    struct vri_spearman_distribution *distributions;
} vri_spearman_cache;

/* Sets the p_value and the critical value of a result that has its estimate. */
vr_status vri_test_spearman_exactly(vr_context *ctx, vri_spearman_cache *cache, vri_tie_pattern x,
                                    vri_tie_pattern y, const vr_correlation_options *options,
                                    vr_correlation_result *result);

#endif
