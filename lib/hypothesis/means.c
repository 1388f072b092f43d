/* Tests a mean that has its standard error, by t = (mean - mu) / SE, and reports it. */
#include "hypothesis/means.h"

#include "hypothesis/cohens_d.h"
#include "hypothesis/reporting.h"

vr_status vri_test_mean(vr_context *ctx, const vri_mean_estimate *estimate,
                        vri_mean_hypothesis hypothesis, vr_test_result *out)
{
    const double difference = vri_dd_sub(estimate->value, vri_dd_of(hypothesis.mu)).hi;
    const double std_error = estimate->std_error;
    if (!isfinite(difference) || !isfinite(std_error) || std_error == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "the values are too large or small; rescale them");

    const int32_t alternative = hypothesis.alternative;
    const double t = difference / std_error;
    const double df = estimate->df;
    const double critical = vri_t_critical(df, hypothesis.conf_level, alternative);
    const vri_interval interval =
        vri_t_interval(estimate->value.hi, std_error, df, hypothesis.conf_level, alternative);

    *out = (vr_test_result){
        .size = sizeof *out,
        .n = estimate->n,
        .estimate = estimate->value.hi,
        .std_error = std_error,
        .statistic = t,
        .df = isinf(df) ? NAN : df,
        .p_value = vri_p_value(vri_t_tails(t, df), alternative),
        .critical = alternative == VR_LESS ? -critical : critical,
        .conf_low = interval.low,
        .conf_high = interval.high,
        .effect_size = difference / estimate->sd,
        .exact = true,
    };
    return VR_OK;
}

static const vri_table effect_table =
    VRI_TABLE("effect", "Effect size", VRI_COLUMN(vr_test_result, estimate, "Estimate", VRI_REAL),
              VRI_COLUMN(vr_test_result, conf_low, "Lower", VRI_REAL),
              VRI_COLUMN(vr_test_result, conf_high, "Upper", VRI_REAL));

static void report_cohens_d(vr_report *report, const vri_mean_estimate *estimate,
                            vri_mean_hypothesis hypothesis, const vr_test_result *test)
{
    const vri_interval interval = vri_cohens_d_interval(
        test, estimate->std_error / estimate->sd, hypothesis.conf_level, hypothesis.alternative);
    const vr_test_result row = {
        .estimate = test->effect_size,
        .conf_low = interval.low,
        .conf_high = interval.high,
    };
    vri_report_add_row(report, &effect_table, "Cohen's d", &row);
    vri_report_interval_level(report, "effect", hypothesis.conf_level);

    if (isnan(interval.low) || isnan(interval.high))
        vri_report_note(report, "undefined", "Cohen's d is too large to be given an interval.");
}

vr_status vri_report_mean_test(vr_context *ctx, vr_report *report, const vri_samples *samples,
                               const vri_mean_estimate *estimate, vri_mean_hypothesis hypothesis,
                               const char *method)
{
    vr_test_result result;
    VRI_TRY(vri_test_mean(ctx, estimate, hypothesis, &result));

    vri_report_value_hypotheses(report, vri_quantity_name(report, "mean", samples), hypothesis.mu,
                                hypothesis.alternative, method);

    const bool has_one = samples->sampling == VRI_ONE_SAMPLE;
    const vri_sample groups[] = {samples->x, samples->y};
    vri_report_groups(ctx, report, groups, has_one ? 1 : 2);

    const vri_result_layout layout = {
        .table = "test",
        .title = "Test",
        .estimate = has_one ? "Mean" : "Mean difference",
        .statistic = isinf(estimate->df) ? "z" : "t",
        .effect_size = "Cohen's d",
        .statistic_kind = VRI_STATISTIC,
    };
    vri_report_result(report, &layout, &result, hypothesis.conf_level);
    report_cohens_d(report, estimate, hypothesis, &result);
    return VR_OK;
}
