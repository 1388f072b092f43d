/* The public calls that test the caller's arrays. */
#ifndef VRI_HYPOTHESIS_ARRAYS_H
#define VRI_HYPOTHESIS_ARRAYS_H

#include "hypothesis/results.h"
#include "hypothesis/samples.h"

/* A test as numbers. Its options are resolved. */
typedef vr_status (*vri_test_function)(vr_context *ctx, const vri_samples *samples,
                                       const void *options, vr_test_result *out);

/* The whole body of such a call. The procedure gives the table of its options. */
vr_status vri_test_arrays(vr_context *ctx, const vri_procedure *procedure, vri_test_function test,
                          vri_samples arrays, const void *options, vr_test_result *result);

vri_samples vri_one_array(const double *x, size_t n);
vri_samples vri_paired_arrays(const double *x, const double *y, size_t n);
vri_samples vri_two_arrays(const double *x, size_t nx, const double *y, size_t ny);

#endif
