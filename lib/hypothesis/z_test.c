/* The z-test of a mean, or of the difference of two, when the SD is known. */
#include "hypothesis/arrays.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/means.h"

static vr_status estimate_mean(vr_context *ctx, const vri_samples *samples, vr_numbers sigmas,
                               vri_mean_estimate *out)
{
    const bool has_two = samples->sampling == VRI_TWO_SAMPLES;
    if (sigmas.count == 0)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the z-test needs sigma, the known SD; if it is not known, use t-test");
    if (sigmas.count > 1 && !has_two)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "one sample takes one sigma, not two");

    const vri_moments x = vri_moments_of(ctx, samples->x);
    const double x_sigma = sigmas.values[0];
    *out = (vri_mean_estimate){
        .value = vri_exact_mean(&x),
        .n = x.n,
        .std_error = x_sigma / sqrt(x.n),
        .df = INFINITY,
        .sd = x_sigma,
    };
    if (!has_two)
        return VR_OK;

    const vri_moments y = vri_moments_of(ctx, samples->y);
    const double y_sigma = sigmas.values[sigmas.count - 1];
    out->value = vri_dd_sub(out->value, vri_exact_mean(&y));
    out->n += y.n;
    out->std_error = hypot(out->std_error, y_sigma / sqrt(y.n));
    out->sd = hypot(x_sigma, y_sigma) / sqrt(2); /* their root mean square */
    return VR_OK;
}

static vri_mean_hypothesis hypothesis_of(const vr_z_test_options *options)
{
    return (vri_mean_hypothesis){
        .mu = options->mu,
        .conf_level = options->conf_level,
        .alternative = options->alternative,
    };
}

vr_status vri_z_test(vr_context *ctx, const vri_samples *samples, const void *options,
                     vr_test_result *out)
{
    const vr_z_test_options *z_options = options;
    vri_mean_estimate estimate;
    VRI_TRY(estimate_mean(ctx, samples, z_options->sigma, &estimate));
    return vri_test_mean(ctx, &estimate, hypothesis_of(z_options), out);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_z_test_options *options = resolved;
    vri_samples samples;
    vri_mean_estimate estimate;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));
    VRI_TRY(estimate_mean(ctx, &samples, options->sigma, &estimate));

    return vri_report_mean_test(ctx, report, &samples, &estimate, hypothesis_of(options),
                                "z with a known SD, exact for normal data");
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_z_test_options, VRI_NULL_MEAN(vr_z_test_options),
    VRI_NUMBERS(vr_z_test_options, sigma, 2, VRI_POSITIVE, "the known SD, or one for each group"),
    VRI_GROUP_TEST_OPTIONS(vr_z_test_options));

const vri_procedure vri_z_test_procedure = {
    .name = "z-test",
    .title = "z-test",
    .summary = "test one mean or two, with a known SD",
    .usage = "'x' or 'x ~ g'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_z_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_z_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_z_test_procedure, data, formula, options, report);
}

vr_status vr_z_test_one_sample(vr_context *ctx, const double *x, size_t n,
                               const vr_z_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_z_test_procedure, vri_z_test, vri_one_array(x, n), options,
                           result);
}

vr_status vr_z_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                               size_t ny, const vr_z_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_z_test_procedure, vri_z_test, vri_two_arrays(x, nx, y, ny),
                           options, result);
}
