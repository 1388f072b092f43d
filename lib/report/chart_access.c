/* The getters of a chart, for hosts that draw it themselves. Each accepts NULL. */
#include "report/chart.h"

const vr_chart *vr_report_chart(const vr_report *report, size_t place)
{
    return report && place < report->chart_count ? report->charts[place] : NULL;
}

const char *vr_chart_name(const vr_chart *chart)
{
    return chart ? chart->name : NULL;
}

const char *vr_chart_title(const vr_chart *chart)
{
    return chart ? chart->title : NULL;
}

static const vri_axis *axis_of(const vr_chart *chart, vr_axis axis)
{
    return axis == VR_AXIS_X ? &chart->x : &chart->y;
}

const char *vr_chart_axis_title(const vr_chart *chart, vr_axis axis)
{
    return chart ? axis_of(chart, axis)->title : NULL;
}

const char *vr_chart_category(const vr_chart *chart, vr_axis axis, size_t place)
{
    if (!chart)
        return NULL;

    const vri_axis *found = axis_of(chart, axis);
    return found->categories && place < found->category_count ? found->categories[place] : NULL;
}

size_t vr_chart_layer_count(const vr_chart *chart)
{
    return chart ? chart->layer_count : 0;
}

vr_status vr_chart_get_layer(vr_context *ctx, const vr_chart *chart, size_t place,
                             vr_chart_layer *layer)
{
    if (!chart || place >= chart->layer_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the chart has no layer %zu", place);

    const vri_layer *ours = &chart->layers[place];
    const vr_chart_layer full = {
        .size = sizeof full,
        .count = ours->count,
        .x = ours->x,
        .y = ours->y,
        .x2 = ours->x2,
        .y2 = ours->y2,
        .shades = ours->shades,
        .texts = ours->texts,
        .series = ours->series,
        .mark = (int32_t)ours->mark,
        .tone = (int32_t)ours->tone,
    };
    return vri_result_store(ctx, layer, &full, sizeof full);
}
