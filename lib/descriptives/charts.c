/* The charts of describe, frequencies and distribution. */
#include <variate/descriptives.h>

#include "analysis/density_charts.h"
#include "analysis/sample_charts.h"
#include "descriptives/results.h"

_Static_assert((int)VRI_MOST_KEPT_LEVELS >= (int)VRI_MOST_BAR_CATEGORIES,
               "every bar needs a count");

static vr_status paint_describe(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_describe_options *options = subject->options;
    const vri_frame *frame = subject->frame;
    const int quantile_type = options->quantile_type;

    vri_distribution chosen;
    const vri_distribution *reference = NULL;
    if (options->qq) {
        VRI_TRY(vri_distribution_of(ctx, options->qq - 1, options->parameters, &chosen));
        reference = &chosen;
    }

    for (size_t v = 0; v < frame->formula.response_count && v < VRI_CHARTS_OF_A_KIND; v++) {
        const vri_variable *variable = &frame->formula.variables[v];
        const vri_mark mark = vri_scratch_mark(ctx);

        const vr_status status =
            frame->formula.has_tilde
                ? vri_draw_group_boxes(ctx, report, frame, variable, quantile_type)
                : vri_draw_shape(ctx, report, frame, variable, quantile_type, reference);
        VRI_TRY(vri_chart_is_optional(status));
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

/* A bar for each of a variable's levels; or a histogram, if it has too many. */
static vr_status draw_frequencies(vr_context *ctx, vr_report *report, const vri_frame *frame,
                                  const vri_variable *variable, const vri_level_counts *levels)
{
    if (levels->level_count == 0)
        return VR_OK;

    if (levels->level_count > VRI_MOST_BAR_CATEGORIES) {
        vri_sample x;
        VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));

        const char *name = vri_report_text(report, "histogram %s", x.name);
        vri_draw_histogram(ctx, report, name, levels->title, vri_variable_axis(variable), x);
        return VR_OK;
    }

    const vri_bar_chart bars = {
        .title = levels->title,
        .variable = variable,
        .categories = levels->names,
        .category_count = levels->level_count,
        .series_count = 1,
        .counts = levels->counts,
    };
    vri_draw_bars(report, &bars);
    return VR_OK;
}

static vr_status paint_frequencies(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_frequencies_results *results = report->results;
    const vri_frame *frame = subject->frame;

    for (size_t v = 0; v < frame->formula.response_count && v < VRI_CHARTS_OF_A_KIND; v++) {
        const vri_variable *variable = &frame->formula.variables[v];
        const vr_status status =
            draw_frequencies(ctx, report, frame, variable, &results->variables[v]);
        VRI_TRY(vri_chart_is_optional(status));
    }
    return VR_OK;
}

static bool is_tested_in_upper_tail(int32_t distribution)
{
    return distribution == VR_DIST_CHISQ || distribution == VR_DIST_F ||
           distribution == VR_DIST_RANGE || distribution == VR_DIST_NONCENTRAL_F;
}

static vr_status paint_distribution(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_distribution_options *options = subject->options;
    vri_distribution distribution;
    VRI_TRY(vri_distribution_of(ctx, options->name, options->parameters, &distribution));

    const int32_t alternative = is_tested_in_upper_tail(options->name) ? VR_GREATER : VR_TWO_SIDED;
    const vri_density_chart density = {
        .name = "density",
        .title = "Distribution",
        .quantity = "x",
        .distribution = distribution,
        .region = vri_critical_region_of(&distribution, options->conf_level, alternative),
        .observed = options->x,
    };
    vri_draw_density(report, &density);
    return VR_OK;
}

const vri_painting vri_describe_charts = {.paint = paint_describe};
const vri_painting vri_frequencies_charts = {.paint = paint_frequencies};
const vri_painting vri_distribution_charts = {.paint = paint_distribution};
