/* Series against time: what such charts share, and those of the tests of stationarity. */
#include <string.h>

#include "timeseries/charts.h"

vr_status vri_timeline_of(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                          size_t steps, vri_timeline *out)
{
    out->axis = clock->timed ? vri_variable_axis(vri_frame_extra(frame, "time"))
                             : (vri_axis){.title = "Step", .whole = true};

    out->times = VRI_SCRATCH(ctx, double, steps);
    VRI_ALLOCATED(out->times);
    for (size_t t = 0; t < steps; t++)
        out->times[t] = clock->timed ? vri_clock_time(clock, t) : (double)t + 1;
    return VR_OK;
}

static bool is_isolated(const vri_layer *line, size_t t)
{
    const bool has_previous = t > 0 && !isnan(line->y[t - 1]);
    const bool has_next = t + 1 < line->count && !isnan(line->y[t + 1]);

    return !isnan(line->y[t]) && !has_previous && !has_next;
}

vr_status vri_chart_add_broken_line(vr_context *ctx, vr_report *report, vr_chart *chart,
                                    vri_layer line)
{
    double *x = VRI_SCRATCH(ctx, double, line.count);
    double *y = VRI_SCRATCH(ctx, double, line.count);
    VRI_ALLOCATED(x && y);

    vri_layer isolated = {.mark = VR_MARK_POINTS, .x = x, .y = y, .series = line.series};
    for (size_t t = 0; t < line.count; t++) {
        if (is_isolated(&line, t)) {
            x[isolated.count] = line.x[t];
            y[isolated.count] = line.y[t];
            isolated.count++;
        }
    }

    vri_chart_add(report, chart, line);
    if (isolated.count)
        vri_chart_add(report, chart, isolated);
    return VR_OK;
}

vr_status vri_chart_add_track(vr_context *ctx, vr_report *report, vr_chart *chart,
                              const vri_series_model *model, const double *times, const char *name,
                              bool in_legend)
{
    for (size_t j = 0; j < model->track_count; j++) {
        const vri_track *track = &model->tracks[j];
        if (strcmp(track->name, name) != 0)
            continue;

        vri_layer line = vri_series_line(times, track->values, model->extent.n);
        line.series = in_legend ? track->label : NULL;
        return vri_chart_add_broken_line(ctx, report, chart, line);
    }
    return VR_OK;
}

static vr_status paint_stationarity(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    vri_series x;
    vri_timeline timeline;
    VRI_TRY(vri_series_read(ctx, subject->frame, 0, &x));
    VRI_TRY(vri_timeline_of(ctx, subject->frame, &x.extent.clock, x.n, &timeline));

    const vri_axis axis = vri_variable_axis(subject->frame->formula.variables);
    vr_chart *chart = vri_report_add_chart(report, "series", "The series", timeline.axis, axis);
    vri_chart_add(report, chart, vri_series_line(timeline.times, x.values, x.n));

    for (size_t t = x.n; t-- > 1;)
        x.values[t] -= x.values[t - 1];

    const vri_axis change = {.title = vri_report_text(report, "Change in %s", axis.title)};
    chart = vri_report_add_chart(report, "differences", "First differences", timeline.axis, change);
    vri_chart_add(report, chart, vri_series_line(timeline.times + 1, x.values + 1, x.n - 1));
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    return VR_OK;
}

const vri_painting vri_stationarity_charts = {.paint = paint_stationarity};
