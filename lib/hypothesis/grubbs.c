/* The procedure grubbs, which tests for one outlier. The method is in extreme_deviate.c. */
#include "hypothesis/arrays.h"
#include "hypothesis/assumptions.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/reporting.h"

/* *suspect is the place in x of the value tested. */
static vr_status find_outlier(vr_context *ctx, vri_sample x, const vr_grubbs_options *options,
                              vr_test_result *out, size_t *suspect)
{
    vri_test test;
    VRI_TRY(vri_grubbs(ctx, x, options->alternative, options->conf_level, &test, suspect));

    const double n = vri_count_of(x);
    if (isnan(test.statistic))
        return vri_fail(ctx, VR_ERROR_DATA, "Grubbs' test needs 3 values that vary; '%.120s' %s",
                        x.name, n < 3 ? "has too few" : "is constant");

    *out = vri_result_of(n, test);
    out->estimate = x.values[*suspect];
    return VR_OK;
}

static vr_status grubbs(vr_context *ctx, const vri_samples *samples, const void *options,
                        vr_test_result *out)
{
    size_t suspect;
    return find_outlier(ctx, samples->x, options, out, &suspect);
}

typedef struct outlier_row {
    vr_test_result result; /* first, so that its columns have their own offsets */
    double row;
} outlier_row;

static const vri_table test_table =
    VRI_TABLE("test", "Test", VRI_COLUMN(vr_test_result, n, "N", VRI_COUNT),
              VRI_COLUMN(outlier_row, row, "Row", VRI_COUNT),
              VRI_COLUMN(vr_test_result, estimate, "Value", VRI_REAL),
              VRI_COLUMN(vr_test_result, statistic, "G", VRI_STATISTIC),
              VRI_COLUMN(vr_test_result, p_value, "p", VRI_PROBABILITY),
              VRI_COLUMN(vr_test_result, critical, "Critical value", VRI_STATISTIC));

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    static const char *const alternatives[] = {
        [VR_TWO_SIDED] = "the value farthest from the mean is an outlier",
        [VR_LESS] = "the smallest value is an outlier",
        [VR_GREATER] = "the largest value is an outlier",
    };
    const vr_grubbs_options *options = resolved;

    vri_samples samples;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));

    outlier_row outlier;
    size_t suspect;
    VRI_TRY(find_outlier(ctx, samples.x, options, &outlier.result, &suspect));
    outlier.row = (double)vri_frame_row_number(frame, suspect);

    const char *null =
        vri_report_text(report, "all of %s comes from one normal distribution", samples.name);
    vri_report_hypotheses(report, null, alternatives[options->alternative],
                          "Bonferroni's upper bound on p, close when p is small");
    vri_report_add_row(report, &test_table, "", &outlier);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_grubbs_options, VRI_ALTERNATIVE(vr_grubbs_options), VRI_CONF_LEVEL(vr_grubbs_options),
    VRI_FREQUENCIES(vr_grubbs_options), VRI_FILTER(vr_grubbs_options));

const vri_procedure vri_grubbs_procedure = {
    .name = "grubbs",
    .title = "Grubbs' test",
    .summary = "test for one outlier",
    .usage = "'x'",
    .options = &option_rows,
    .shapes = VRI_ONE,
    .run = run,
};

vr_status vr_grubbs(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_grubbs_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_grubbs_procedure, data, formula, options, report);
}

vr_status vr_grubbs_one_sample(vr_context *ctx, const double *x, size_t n,
                               const vr_grubbs_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_grubbs_procedure, grubbs, vri_one_array(x, n), options,
                           result);
}
