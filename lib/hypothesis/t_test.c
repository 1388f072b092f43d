/* The t-tests of one mean, of pairs and of two groups. Student (1908), "The probable error of a
 * mean"; Welch (1947), "The generalization of 'Student's' problem when several different population
 * variances are involved". */
#include "hypothesis/arrays.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/means.h"
#include "hypothesis/rounding.h"
#include "hypothesis/variances.h"

/* Differences of pairs carry the rounding of both values, which may be far above their own. */
static bool varies_beyond_rounding(const vri_samples *samples, vri_sample single)
{
    for (size_t i = 1; i < single.n; i++) {
        const double rounding = vri_single_rounding(samples, i) + vri_single_rounding(samples, 0);
        if (fabs(single.values[i] - single.values[0]) > rounding)
            return true;
    }
    return false;
}

/* Of one sample, or of the differences of pairs. */
static vr_status estimate_single_mean(vr_context *ctx, const vri_samples *samples,
                                      vri_mean_estimate *out)
{
    vri_sample single;
    VRI_TRY(vri_single_sample(ctx, samples, &single));

    const vri_moments moments = vri_moments_of(ctx, single);
    if (moments.n < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "too few values: '%.120s' has 1, and a t-test needs 2",
                        single.name);
    if (!varies_beyond_rounding(samples, single))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; it must vary for a t-test",
                        single.name);

    *out = (vri_mean_estimate){
        .value = vri_exact_mean(&moments),
        .n = moments.n,
        .std_error = moments.sd / sqrt(moments.n),
        .df = moments.n - 1,
        .sd = moments.sd,
    };
    return VR_OK;
}

static double root_sum_sq(const vri_moments *moments)
{
    return moments->n > 1 ? moments->sd * sqrt(moments->n - 1) : 0;
}

/* Each mean keeps its own standard error. The df is Satterthwaite's: 1 / df is the sum of
 * w^2 / (n - 1), where w is a group's share of the variance of the difference. */
static void use_separate_variances(const vri_moments *x, const vri_moments *y,
                                   vri_mean_estimate *estimate)
{
    const double x_error = x->sd / sqrt(x->n);
    const double y_error = y->sd / sqrt(y->n);
    const double std_error = hypot(x_error, y_error);

    const double x_part = pow(x_error / std_error, 4) / (x->n - 1);
    const double y_part = pow(y_error / std_error, 4) / (y->n - 1);
    estimate->std_error = std_error;
    estimate->df = 1 / (x_part + y_part);
}

static vr_status estimate_difference(vr_context *ctx, const vri_samples *samples, int32_t variance,
                                     vri_mean_estimate *out)
{
    const vri_moments x = vri_moments_of(ctx, samples->x);
    const vri_moments y = vri_moments_of(ctx, samples->y);
    const double n = x.n + y.n;

    const bool lacks_a_variance = variance == VR_WELCH ? fmin(x.n, y.n) < 2 : n < 3;
    if (lacks_a_variance)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values: the group '%.120s' has 1, which gives it no variance",
                        x.n < 2 ? samples->x.name : samples->y.name);
    if (!vri_varies(x.min, x.max) && !vri_varies(y.min, y.max))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' and '%.120s' are both constant; one must vary for a t-test",
                        samples->x.name, samples->y.name);

    const double pooled_sd = hypot(root_sum_sq(&x), root_sum_sq(&y)) / sqrt(n - 2);
    *out = (vri_mean_estimate){
        .value = vri_dd_sub(vri_exact_mean(&x), vri_exact_mean(&y)),
        .n = n,
        .std_error = pooled_sd * sqrt(1 / x.n + 1 / y.n),
        .df = n - 2,
        .sd = pooled_sd,
    };

    if (variance == VR_WELCH)
        use_separate_variances(&x, &y, out);
    return VR_OK;
}

static vr_status estimate_mean(vr_context *ctx, const vri_samples *samples,
                               const vr_t_test_options *options, vri_mean_estimate *out)
{
    const bool is_paired = samples->sampling == VRI_PAIRED;
    if (options->paired == (is_paired ? VR_NO : VR_YES))
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the option 'paired' does not fit these samples; pairs are written 'a + b'");

    if (samples->sampling == VRI_TWO_SAMPLES)
        return estimate_difference(ctx, samples, options->variance, out);

    if (options->variance == VR_POOLED)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "variance=pooled needs two independent groups, as in 'x ~ g'");
    return estimate_single_mean(ctx, samples, out);
}

static vri_mean_hypothesis hypothesis_of(const vr_t_test_options *options)
{
    return (vri_mean_hypothesis){
        .mu = options->mu,
        .conf_level = options->conf_level,
        .alternative = options->alternative,
    };
}

vr_status vri_t_test(vr_context *ctx, const vri_samples *samples, const void *options,
                     vr_test_result *out)
{
    const vr_t_test_options *t_options = options;
    vri_mean_estimate estimate;
    VRI_TRY(estimate_mean(ctx, samples, t_options, &estimate));
    VRI_TRY(vri_test_mean(ctx, &estimate, hypothesis_of(t_options), out));

    const bool is_welch = samples->sampling == VRI_TWO_SAMPLES && t_options->variance == VR_WELCH;
    out->exact = !is_welch;
    return VR_OK;
}

vr_status vri_t_test_samples(vr_context *ctx, const vri_frame *frame,
                             const vr_t_test_options *options, vri_samples *out,
                             bool *has_more_rows)
{
    *has_more_rows = false;
    const bool are_unpaired_columns = frame->shape == VRI_PAIR && options->paired == VR_NO;
    if (!are_unpaired_columns)
        return vri_samples_of(ctx, frame, out);

    vri_procedure keeping_missing = vri_t_test_procedure;
    keeping_missing.keeps_missing = true;

    vri_frame whole;
    VRI_TRY(vri_frame_open(ctx, &keeping_missing, frame->input, frame->text, options, &whole));
    *has_more_rows = whole.n > frame->n;

    VRI_TRY(vri_samples_of(ctx, &whole, out));
    out->sampling = VRI_TWO_SAMPLES;
    out->name = NULL;
    return vri_samples_complete(ctx, out);
}

static const char *method_name(vri_sampling sampling, int32_t variance)
{
    if (sampling == VRI_ONE_SAMPLE)
        return "Student's t, exact for normal data";
    if (sampling == VRI_PAIRED)
        return "paired t, exact for normal differences";
    if (variance == VR_POOLED)
        return "Student's t, exact for normal data with equal variances";
    return "Welch's approximate t, which allows unequal variances";
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_t_test_options *options = resolved;
    vri_samples samples;
    bool has_more_rows;
    VRI_TRY(vri_t_test_samples(ctx, frame, options, &samples, &has_more_rows));
    if (has_more_rows)
        vri_report_lead(report, "unpaired",
                        "The samples are not paired, so each also keeps its values in the rows "
                        "where the other is missing.");

    vri_mean_estimate estimate;
    VRI_TRY(estimate_mean(ctx, &samples, options, &estimate));
    VRI_TRY(vri_report_mean_test(ctx, report, &samples, &estimate, hypothesis_of(options),
                                 method_name(samples.sampling, options->variance)));
    if (samples.sampling != VRI_TWO_SAMPLES)
        return VR_OK;

    const vri_sample groups[] = {samples.x, samples.y};
    return vri_report_variance_tests(ctx, report, groups, 2, VR_TWO_SIDED, options->conf_level);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_t_test_options, VRI_NULL_MEAN(vr_t_test_options),
    VRI_CHOICE(vr_t_test_options, variance, "welch|pooled", "the variance, for two groups"),
    VRI_SWITCH(vr_t_test_options, paired, "whether 'a + b' are pairs, as they are by default"),
    VRI_GROUP_TEST_OPTIONS(vr_t_test_options));

const vri_procedure vri_t_test_procedure = {
    .name = "t-test",
    .title = "t-test",
    .summary = "test one mean, two means or pairs",
    .usage = "'x', 'x ~ g' or 'a + b'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_PAIR | VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_t_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_t_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_t_test_procedure, data, formula, options, report);
}

vr_status vr_t_test_one_sample(vr_context *ctx, const double *x, size_t n,
                               const vr_t_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_t_test_procedure, vri_t_test, vri_one_array(x, n), options,
                           result);
}

vr_status vr_t_test_paired(vr_context *ctx, const double *x, const double *y, size_t n,
                           const vr_t_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_t_test_procedure, vri_t_test, vri_paired_arrays(x, y, n),
                           options, result);
}

vr_status vr_t_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                               size_t ny, const vr_t_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_t_test_procedure, vri_t_test, vri_two_arrays(x, nx, y, ny),
                           options, result);
}
