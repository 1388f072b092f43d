/* The procedure variance-test, and Fisher's F test of two variances. The tests for any number of
 * groups are in equal_variances.c. */
#include "hypothesis/variances.h"

#include "hypothesis/arrays.h"
#include "hypothesis/assumptions.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/reporting.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"

/* F is the first variance over the second. Undefined unless both groups vary. */
static vr_test_result test_ratio(const vr_context *ctx, vri_sample first, vri_sample second,
                                 int32_t alternative, double conf_level)
{
    const vri_moments x = vri_moments_of(ctx, first);
    const vri_moments y = vri_moments_of(ctx, second);
    vr_test_result result = vri_blank_result(x.n + y.n);
    if (!vri_varies(x.min, x.max) || !vri_varies(y.min, y.max))
        return result;

    const double sd_ratio = x.sd / y.sd;
    const double f = sd_ratio * sd_ratio;
    const double x_df = x.n - 1;
    const double y_df = y.n - 1;

    const double tail = vri_tail_share(conf_level, alternative);
    const double lower_critical = vri_f_quantile(tail, x_df, y_df, VRI_LOWER);
    const double upper_critical = vri_f_quantile(tail, x_df, y_df, VRI_UPPER);
    const bool looks_below = alternative == VR_TWO_SIDED ? f < 1 : alternative == VR_LESS;

    result.estimate = f;
    result.statistic = f;
    result.df = x_df;
    result.p_value = vri_p_value(vri_f_tails(f, x_df, y_df), alternative);
    result.critical = looks_below ? lower_critical : upper_critical;
    result.conf_low = alternative == VR_LESS ? 0 : f / upper_critical;
    result.conf_high = alternative == VR_GREATER ? INFINITY : f / lower_critical;
    result.exact = true;
    return result;
}

static vr_status f_test(vr_context *ctx, const vri_samples *samples, const void *resolved,
                        vr_test_result *out)
{
    const vr_variance_test_options *options = resolved;
    *out = test_ratio(ctx, samples->x, samples->y, options->alternative, options->conf_level);

    if (isnan(out->statistic))
        return vri_fail(ctx, VR_ERROR_DATA, "a sample is constant; both must vary for an F test");
    return VR_OK;
}

vri_test vri_variance_ratio_test(const vr_context *ctx, const vri_sample groups[2],
                                 int32_t alternative, double conf_level)
{
    const vr_test_result ratio = test_ratio(ctx, groups[0], groups[1], alternative, conf_level);
    return (vri_test){
        .statistic = ratio.statistic,
        .df = ratio.df,
        .df2 = ratio.n - ratio.df - 2,
        .p_value = ratio.p_value,
        .critical = ratio.critical,
    };
}

static void add_test(vr_report *report, const char *name, vri_test test, const char *if_undefined)
{
    vri_report_test(report, "variances", "Tests of equal variances", name, test);
    if (isnan(test.statistic))
        vri_report_note(report, "undefined", "The %s test is undefined: %s.", name, if_undefined);
}

vr_status vri_report_variance_tests(vr_context *ctx, vr_report *report, const vri_sample *groups,
                                    size_t count, int32_t alternative, double conf_level)
{
    vri_test bartlett;
    vri_test levene;
    vri_test brown_forsythe;
    VRI_TRY(vri_bartlett(ctx, groups, count, conf_level, &bartlett));
    VRI_TRY(vri_levene(ctx, groups, count, VRI_ABOUT_MEAN, conf_level, &levene));
    VRI_TRY(vri_levene(ctx, groups, count, VRI_ABOUT_MEDIAN, conf_level, &brown_forsythe));

    const char *constant_group = "a group does not vary";
    const char *constant_distances = "the distances from the centre do not vary in any group";
    if (count == 2)
        add_test(report, "F", vri_variance_ratio_test(ctx, groups, alternative, conf_level),
                 constant_group);
    add_test(report, "Bartlett", bartlett, constant_group);
    add_test(report, "Levene (mean)", levene, constant_distances);
    add_test(report, "Brown-Forsythe (median)", brown_forsythe, constant_distances);
    return VR_OK;
}

/* Only the estimate and its interval, since the test is in the table `variances`. */
static void report_ratio(vr_context *ctx, vr_report *report, const vri_sample groups[2],
                         const vr_variance_test_options *options)
{
    static const vri_result_layout layout = {
        .table = "ratio",
        .title = "First variance over second",
        .estimate = "Ratio",
    };

    const vr_test_result ratio =
        test_ratio(ctx, groups[0], groups[1], options->alternative, options->conf_level);
    if (isnan(ratio.estimate))
        return;

    vr_test_result shown = vri_blank_result(ratio.n);
    shown.estimate = ratio.estimate;
    shown.conf_low = ratio.conf_low;
    shown.conf_high = ratio.conf_high;
    vri_report_result(report, &layout, &shown, options->conf_level);
}

static vr_status check_groups(vr_context *ctx, const char *name, const vri_sample *groups,
                              size_t count)
{
    bool any_varies = false;
    for (size_t g = 0; g < count; g++) {
        const vri_moments moments = vri_moments_of(ctx, groups[g]);
        if (moments.n < 2)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "too few values: the group '%.120s' has 1, and a variance needs 2",
                            groups[g].name);
        if (vri_varies(moments.min, moments.max))
            any_varies = true;
    }

    if (!any_varies)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant in every group, so there is no variance to compare",
                        name);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    static const char *const alternatives[] = {
        [VR_TWO_SIDED] = "the variances differ",
        [VR_LESS] = "the first is smaller (F), or they differ (others)",
        [VR_GREATER] = "the first is larger (F), or they differ (others)",
    };
    const vr_variance_test_options *options = resolved;

    vri_sample x;
    vri_factor factor;
    VRI_TRY(vri_groups_of(ctx, frame, SIZE_MAX, &x, &factor));

    const size_t count = factor.levels.count;
    if (count > 2 && options->alternative != VR_TWO_SIDED)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a one-sided alternative needs 2 groups, not %zu",
                        count);

    vri_sample *groups;
    VRI_TRY(vri_sample_split(ctx, x, &factor, &groups));
    VRI_TRY(check_groups(ctx, x.name, groups, count));

    const char *null = vri_report_text(report, "%s has the same variance in every group of %s",
                                       x.name, factor.name);
    const char *method = count == 2 ? "F is exact for normal data, and the others are approximate"
                                    : "approximate; Bartlett's test needs normal data";
    vri_report_hypotheses(report, null, alternatives[options->alternative], method);

    vri_report_groups(ctx, report, groups, count);
    VRI_TRY(vri_report_variance_tests(ctx, report, groups, count, options->alternative,
                                      options->conf_level));
    if (count == 2)
        report_ratio(ctx, report, groups, options);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_variance_test_options, VRI_GROUP_TEST_OPTIONS(vr_variance_test_options));

const vri_procedure vri_variance_test_procedure = {
    .name = "variance-test",
    .title = "Tests of equal variances",
    .summary = "F, Bartlett, Levene and Brown-Forsythe tests",
    .usage = "'x ~ g'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_variance_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                           const vr_variance_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_variance_test_procedure, data, formula, options, report);
}

vr_status vr_variance_test_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                                      size_t ny, const vr_variance_test_options *options,
                                      vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_variance_test_procedure, f_test, vri_two_arrays(x, nx, y, ny),
                           options, result);
}
