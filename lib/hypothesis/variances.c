/* Tests of equal variances. */
#include "hypothesis/assumptions.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"

/* Undefined unless both groups vary. */
static vr_test_result ratio_test(const vr_context *ctx, vri_sample first, vri_sample second,
                                 int32_t alternative, double conf_level)
{
    const vri_moments x = vri_moments_of(ctx, first), y = vri_moments_of(ctx, second);
    vr_test_result r = vri_blank_result(x.n + y.n);
    if (!vri_varies(x.min, x.max) || !vri_varies(y.min, y.max))
        return r;
    const double f = (x.sd / y.sd) * (x.sd / y.sd), df = x.n - 1, df2 = y.n - 1;
    const double tail = vri_tail_share(conf_level, alternative);
    const double low = vri_f_quantile(tail, df, df2, VRI_LOWER);
    const double high = vri_f_quantile(tail, df, df2, VRI_UPPER);
    r.estimate = r.statistic = f;
    r.df = df;
    r.p_value = vri_p_value(vri_f_tails(f, df, df2), alternative);
    r.critical = (alternative == VR_TWO_SIDED ? f < 1 : alternative == VR_LESS) ? low : high;
    r.conf_low = alternative == VR_LESS ? 0 : f / high;
    r.conf_high = alternative == VR_GREATER ? INFINITY : f / low;
    r.exact = true;
    return r;
}

static vr_status f_test(vr_context *ctx, const vri_samples *s, const void *options,
                        vr_test_result *out)
{
    const vr_variance_test_options *opt = options;
    *out = ratio_test(ctx, s->x, s->y, opt->alternative, opt->conf_level);
    if (isnan(out->statistic))
        return vri_fail(ctx, VR_ERROR_DATA, "a sample is constant; both must vary for an F test");
    return VR_OK;
}

vr_status vri_report_variance_tests(vr_context *ctx, vr_report *report, const vri_sample *groups,
                                    size_t count, int32_t alternative, double conf_level)
{
    static const char *const names[] = {"F", "Bartlett", "Levene (mean)",
                                        "Brown-Forsythe (median)"};
    vri_test tests[VRI_COUNT_OF(names)];
    const vr_test_result f = ratio_test(ctx, groups[0], groups[1], alternative, conf_level);
    tests[0] = (vri_test){f.statistic, f.df, f.n - f.df - 2, f.p_value, f.critical};
    VRI_TRY(vri_bartlett(ctx, groups, count, conf_level, &tests[1]));
    VRI_TRY(vri_levene(ctx, groups, count, VRI_ABOUT_MEAN, conf_level, &tests[2]));
    VRI_TRY(vri_levene(ctx, groups, count, VRI_ABOUT_MEDIAN, conf_level, &tests[3]));
    for (size_t i = count > 2; i < VRI_COUNT_OF(tests); i++) {
        vri_report_test(report, "variances", "Tests of equal variances", names[i], tests[i]);
        if (isnan(tests[i].statistic))
            vri_report_note(report, "undefined", "The %s test is undefined: %s.", names[i],
                            i < 2 ? "a group does not vary"
                                  : "the distances from the centre do not vary in any group");
    }
    return VR_OK;
}

static vr_status check_groups(vr_context *ctx, const char *name, const vri_sample *groups,
                              size_t count)
{
    bool any_varies = false;
    for (size_t g = 0; g < count; g++) {
        const vri_moments m = vri_moments_of(ctx, groups[g]);
        if (m.n < 2)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "too few values: the group '%.120s' has 1, and a variance needs 2",
                            groups[g].name);
        any_varies |= vri_varies(m.min, m.max);
    }
    if (!any_varies)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant in every group, so there is no variance to compare",
                        name);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    static const char *const alternatives[] = {"the variances differ",
                                               "the first is smaller (F), or they differ (others)",
                                               "the first is larger (F), or they differ (others)"};
    const vr_variance_test_options *opt = options;
    vri_sample x, *groups;
    vri_factor factor;
    VRI_TRY(vri_groups_of(ctx, frame, SIZE_MAX, &x, &factor));
    const size_t count = factor.levels.count;
    if (count > 2 && opt->alternative != VR_TWO_SIDED)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a one-sided alternative needs 2 groups, not %zu",
                        count);
    VRI_TRY(vri_sample_split(ctx, x, &factor, &groups));
    VRI_TRY(check_groups(ctx, x.name, groups, count));

    vri_report_hypotheses(report,
                          vri_report_text(report, "%s has the same variance in every group of %s",
                                          x.name, factor.name),
                          alternatives[opt->alternative],
                          count == 2 ? "F is exact for normal data, and the others are approximate"
                                     : "approximate; Bartlett's test needs normal data");
    vri_report_groups(ctx, report, groups, count);
    VRI_TRY(
        vri_report_variance_tests(ctx, report, groups, count, opt->alternative, opt->conf_level));
    if (count == 2) {
        vr_test_result ratio =
            ratio_test(ctx, groups[0], groups[1], opt->alternative, opt->conf_level);
        ratio.statistic = ratio.df = ratio.p_value = ratio.critical = NAN; /* shown above */
        const vri_result_layout layout = {
            .table = "ratio", .title = "First variance over second", .estimate = "Ratio"};
        if (!isnan(ratio.estimate))
            vri_report_result(report, &layout, &ratio, opt->conf_level);
    }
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
    .run = run};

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
