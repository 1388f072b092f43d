/* Checks the caller's options and arrays, runs a test, and stores as much of the result as the
 * caller's struct holds. */
#include "hypothesis/arrays.h"

static vr_status refuse_variables(vr_context *ctx, const vri_options *table, const void *options)
{
    static const char *const names[] = {"frequencies", "filter", "reference"};

    for (size_t i = 0; i < VRI_COUNT_OF(names); i++)
        if (vri_option_text(table, options, names[i]))
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "the option '%s' names a variable, so it needs a dataset", names[i]);
    return VR_OK;
}

static vr_status test_arrays(vr_context *ctx, const vri_procedure *procedure,
                             vri_test_function test, vri_samples *arrays, const void *options,
                             vr_test_result *result)
{
    VRI_REQUIRE(ctx, result);
    VRI_TRY(vri_resolve(ctx, procedure, &options));
    VRI_TRY(refuse_variables(ctx, procedure->options, options));
    VRI_TRY(vri_samples_complete(ctx, arrays));

    vr_test_result full;
    VRI_TRY(test(ctx, arrays, options, &full));
    return vri_result_store(ctx, result, &full, sizeof full);
}

vr_status vri_test_arrays(vr_context *ctx, const vri_procedure *procedure, vri_test_function test,
                          vri_samples arrays, const void *options, vr_test_result *result)
{
    VRI_RETURN_SCOPED(ctx, test_arrays(ctx, procedure, test, &arrays, options, result));
}

vri_samples vri_one_array(const double *x, size_t n)
{
    return (vri_samples){
        .sampling = VRI_ONE_SAMPLE,
        .x = {.name = "x", .values = x, .n = n},
        .name = "x",
    };
}

vri_samples vri_paired_arrays(const double *x, const double *y, size_t n)
{
    return (vri_samples){
        .sampling = VRI_PAIRED,
        .x = {.name = "x", .values = x, .n = n},
        .y = {.name = "y", .values = y, .n = n},
        .name = "x - y",
    };
}

vri_samples vri_two_arrays(const double *x, size_t nx, const double *y, size_t ny)
{
    return (vri_samples){
        .sampling = VRI_TWO_SAMPLES,
        .x = {.name = "x", .values = x, .n = nx},
        .y = {.name = "y", .values = y, .n = ny},
    };
}
