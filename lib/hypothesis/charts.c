/* The charts of the tests: the statistic against its null distribution, and the data. A painter
 * gets its numbers by running its test again on the frame. */
#include "analysis/density_charts.h"
#include "analysis/sample_charts.h"
#include "hypothesis/assumptions.h"
#include "hypothesis/chisq.h"
#include "hypothesis/contingency.h"
#include "hypothesis/means.h"
#include "hypothesis/proportions.h"
#include "hypothesis/rank_anova.h"
#include "hypothesis/variances.h"
#include "kernel/quantiles.h"

/* The data */

static vr_status draw_variables_as_boxes(vr_context *ctx, vr_report *report, const vri_frame *frame)
{
    const vri_variable *variables = frame->formula.variables;
    const size_t count = frame->formula.response_count;
    vri_sample *samples = VRI_SCRATCH(ctx, vri_sample, count);
    VRI_ALLOCATED(samples);
    for (size_t v = 0; v < count; v++)
        VRI_TRY(vri_frame_sample(ctx, frame, &variables[v], &samples[v]));

    vri_axis axis = vri_variable_axis(&variables[0]);
    if (count > 1)
        axis.title = NULL;
    return vri_draw_boxes(ctx, report, (vri_axis){0}, axis, samples, count, VRI_DEFAULT_QUANTILE);
}

static vr_status paint_boxes(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_frame *frame = subject->frame;
    if (!frame->formula.has_tilde)
        return vri_chart_is_optional(draw_variables_as_boxes(ctx, report, frame));

    const vri_variable *response = &frame->formula.variables[0];
    return vri_chart_is_optional(
        vri_draw_group_boxes(ctx, report, frame, response, VRI_DEFAULT_QUANTILE));
}

static vr_status paint_shape(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_variable *variable = &subject->frame->formula.variables[0];
    return vri_chart_is_optional(
        vri_draw_shape(ctx, report, subject->frame, variable, VRI_DEFAULT_QUANTILE, NULL));
}

/* Null distributions */

static void draw_null(vr_report *report, const char *quantity, double statistic,
                      vri_distribution null, vri_critical_region region)
{
    if (isnan(statistic))
        return;

    const vri_density_chart density = {
        .name = "null distribution",
        .title = "Null distribution",
        .quantity = quantity,
        .distribution = null,
        .region = region,
        .observed = {.values = &statistic, .count = 1},
    };
    vri_draw_density(report, &density);
}

static void draw_z(vr_report *report, double z, double conf_level, int32_t alternative)
{
    const vri_distribution null = {.family = &vri_families[VR_DIST_NORMAL], .parameters = {0, 1}};
    draw_null(report, "z", z, null, vri_critical_region_of(&null, conf_level, alternative));
}

static void draw_chisq(vr_report *report, vri_test test)
{
    const vri_distribution null = {.family = &vri_families[VR_DIST_CHISQ], .parameters = {test.df}};
    const vri_critical_region region = {.below = NAN, .above = test.critical};
    draw_null(report, "Chi-square", test.statistic, null, region);
}

static void draw_f(vr_report *report, vri_test test, double conf_level, int32_t alternative)
{
    if (isnan(test.statistic))
        return;

    const vri_distribution null = {
        .family = &vri_families[VR_DIST_F],
        .parameters = {test.df, test.df2},
    };
    draw_null(report, "F", test.statistic, null,
              vri_critical_region_of(&null, conf_level, alternative));
}

/* The tests */

static vr_status paint_z_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_z_test_options *options = subject->options;
    vri_samples samples;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, subject->frame, &samples));
    VRI_TRY(vri_z_test(ctx, &samples, options, &result));

    draw_z(report, result.statistic, options->conf_level, options->alternative);
    return paint_boxes(ctx, subject, report);
}

static vr_status paint_t_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_t_test_options *options = subject->options;
    vri_samples samples;
    bool has_more_rows;
    vr_test_result result;
    VRI_TRY(vri_t_test_samples(ctx, subject->frame, options, &samples, &has_more_rows));
    VRI_TRY(vri_t_test(ctx, &samples, options, &result));

    const vri_distribution null = {.family = &vri_families[VR_DIST_T], .parameters = {result.df}};
    draw_null(report, "t", result.statistic, null,
              vri_critical_region_of(&null, options->conf_level, options->alternative));

    /* Boxes are of the frame's rows, and unpaired columns may have more. */
    const bool are_unpaired_columns =
        options->paired == VR_NO && !subject->frame->formula.has_tilde;
    return are_unpaired_columns ? VR_OK : paint_boxes(ctx, subject, report);
}

static vr_status paint_proportion_test(vr_context *ctx, const vri_subject *subject,
                                       vr_report *report)
{
    const vr_proportion_test_options *options = subject->options;
    vri_samples samples;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, subject->frame, &samples));
    VRI_TRY(vri_proportion_test(ctx, &samples, options, &result));

    if (samples.sampling == VRI_TWO_SAMPLES) {
        draw_z(report, result.statistic, options->conf_level, options->alternative);
        return VR_OK;
    }

    const vri_distribution null = {
        .family = &vri_families[VR_DIST_BINOMIAL],
        .parameters = {result.n, vri_null_proportion(options)},
    };

    /* The exact two-sided test has no equal tails, so no region is shown for it. */
    vri_critical_region region = {.below = NAN, .above = NAN};
    if (options->alternative != VR_TWO_SIDED)
        region = vri_critical_region_of(&null, options->conf_level, options->alternative);

    draw_null(report, "Ones", result.statistic, null, region);
    return VR_OK;
}

/* F for two groups, and Bartlett's test for more. */
static vr_status paint_variance_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_variance_test_options *options = subject->options;
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_sample x;
    vri_factor factor;
    vri_sample *groups;
    VRI_TRY(vri_groups_of(ctx, subject->frame, SIZE_MAX, &x, &factor));
    VRI_TRY(vri_sample_split(ctx, x, &factor, &groups));

    if (factor.levels.count == 2) {
        const vri_test f =
            vri_variance_ratio_test(ctx, groups, options->alternative, options->conf_level);
        draw_f(report, f, options->conf_level, options->alternative);
    } else {
        vri_test bartlett;
        VRI_TRY(vri_bartlett(ctx, groups, factor.levels.count, options->conf_level, &bartlett));
        draw_chisq(report, bartlett);
    }

    vri_scratch_release(ctx, mark);
    return paint_boxes(ctx, subject, report);
}

/* Kruskal and Wallis's test is of "x ~ g", and Friedman's of a list. */
static vr_status paint_rank_anova(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_rank_anova_options *options = subject->options;
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_test test;
    if (subject->frame->formula.has_tilde)
        VRI_TRY(vri_kruskal_wallis(ctx, subject->frame, options->conf_level, &test));
    else
        VRI_TRY(vri_friedman(ctx, subject->frame, options->conf_level, &test));
    vri_scratch_release(ctx, mark);

    draw_chisq(report, test);
    return paint_boxes(ctx, subject, report);
}

static vr_status paint_chisq_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    static const char *const series[] = {"Observed", "Expected"};
    vri_goodness_of_fit fit;
    VRI_TRY(vri_test_goodness_of_fit(ctx, subject->frame, subject->options, &fit));

    const size_t levels = fit.shares.count;
    double *counts = VRI_SCRATCH(ctx, double, 2 * levels);
    VRI_ALLOCATED(counts);
    for (size_t i = 0; i < levels; i++) {
        counts[i] = fit.observed[i];
        counts[levels + i] = fit.expected[i];
    }

    const vri_bar_chart bars = {
        .title = "Counts",
        .variable = &subject->frame->formula.variables[0],
        .categories = fit.shares.names,
        .category_count = levels,
        .series = series,
        .series_count = VRI_COUNT_OF(series),
        .counts = counts,
    };
    vri_draw_bars(report, &bars);
    draw_chisq(report, fit.test);
    return VR_OK;
}

static vr_status paint_crosstab(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_crosstab_options *options = subject->options;
    vri_crosstab crosstab;
    VRI_TRY(vri_tabulate(ctx, subject->frame, &crosstab));

    const vri_bar_chart bars = {
        .title = vri_report_text(report, "Counts: %s by %s", crosstab.row_variable->name,
                                 crosstab.column_variable->name),
        .variable = crosstab.row_variable,
        .categories = crosstab.row_levels.names,
        .category_count = crosstab.row_levels.count,
        .series = crosstab.column_levels.names,
        .series_count = crosstab.column_levels.count,
        .counts = crosstab.table.counts,
    };
    vri_draw_bars(report, &bars);
    if (!vri_both_vary(&crosstab.table))
        return VR_OK;

    vri_independence independence;
    VRI_TRY(vri_test_independence(ctx, &crosstab.table, &independence));
    draw_chisq(report, vri_chisq_test(independence.pearson, independence.df, options->conf_level));
    return VR_OK;
}

const vri_painting vri_boxes_charts = {.paint = paint_boxes};
const vri_painting vri_shape_charts = {.paint = paint_shape};
const vri_painting vri_z_test_charts = {.paint = paint_z_test};
const vri_painting vri_t_test_charts = {.paint = paint_t_test};
const vri_painting vri_proportion_test_charts = {.paint = paint_proportion_test};
const vri_painting vri_variance_test_charts = {.paint = paint_variance_test};
const vri_painting vri_rank_anova_charts = {.paint = paint_rank_anova};
const vri_painting vri_chisq_test_charts = {.paint = paint_chisq_test};
const vri_painting vri_crosstab_charts = {.paint = paint_crosstab};
