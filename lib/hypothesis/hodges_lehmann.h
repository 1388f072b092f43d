/* The estimate and interval that go with a rank test. */
#ifndef VRI_HODGES_LEHMANN_H
#define VRI_HODGES_LEHMANN_H

#include "hypothesis/results.h"
#include "kernel/sample.h"

/* Sets the estimate and interval of `out`, from ascending samples: the median of the Walsh averages
 * of x if y is NULL, and otherwise of the differences x - y. */
vr_status vri_hodges_lehmann(vr_context *ctx, vri_sample x, const vri_sample *y,
                             const vr_rank_test_options *options, vr_test_result *out);

#endif
