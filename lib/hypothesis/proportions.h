/* The tests of one proportion and of two, as numbers. */
#ifndef VRI_PROPORTIONS_H
#define VRI_PROPORTIONS_H

#include "hypothesis/results.h"
#include "hypothesis/samples.h"

/* A vri_test_function. */
vr_status vri_proportion_test(vr_context *ctx, const vri_samples *samples, const void *options,
                              vr_test_result *out);

/* One sample's proportion under the null hypothesis. */
static inline double vri_null_proportion(const vr_proportion_test_options *options)
{
    return options->p > 0 ? options->p : 0.5;
}

#endif
