/* A chart for each component of a seasonal decomposition. */
#include "timeseries/charts.h"

typedef struct component {
    const char *track;
    const char *title;
    bool is_level; /* it is drawn over the series */
} component;

static const component components[] = {
    {.track = "trend", .title = "The series and its trend", .is_level = true},
    {.track = "seasonal", .title = "Seasonal component"},
    {.track = "remainder", .title = "Remainder"},
    {.track = "adjusted", .title = "The series, seasonally adjusted", .is_level = true},
};

static vr_status draw_component(vr_context *ctx, const vri_subject *subject,
                                const vri_timeline *timeline, const component *part,
                                vr_report *report)
{
    const vri_series_model *model = (const vri_series_model *)subject->model;
    const vr_decompose_options *opt = subject->options;
    const bool is_ratio = !part->is_level && opt->method == VR_DECOMPOSE_MULTIPLICATIVE;

    const vri_axis axis = is_ratio ? (vri_axis){.title = "Ratio"}
                                   : vri_variable_axis(subject->frame->formula.variables);
    vr_chart *chart = vri_report_add_chart(report, part->track, part->title, timeline->axis, axis);

    if (part->is_level) {
        VRI_TRY(vri_chart_add_track(ctx, report, chart, model, timeline->times, "observed", true));
        return vri_chart_add_track(ctx, report, chart, model, timeline->times, part->track, true);
    }

    VRI_TRY(vri_chart_add_track(ctx, report, chart, model, timeline->times, part->track, false));
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, is_ratio ? 1 : 0, VRI_GUIDE);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_series_model *model = (const vri_series_model *)subject->model;

    vri_timeline timeline;
    VRI_TRY(vri_timeline_of(ctx, subject->frame, &model->extent.clock, model->extent.n, &timeline));

    for (size_t j = 0; j < VRI_COUNT_OF(components); j++)
        VRI_TRY(draw_component(ctx, subject, &timeline, &components[j], report));
    return VR_OK;
}

const vri_painting vri_decompose_charts = {.paint = paint};
