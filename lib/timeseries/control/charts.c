/* The drawing of a control chart: its points between their limits, with those that signal. */
#include "timeseries/charts.h"
#include "timeseries/control/control_chart.h"

enum { MOST_NAMED = 30, MOST_DOTTED = 200 };

/* Each has a value for every point. That of SIGNAL is the statistic, or NaN unless it signals. */
enum { STATISTIC, LOWER, UPPER, LOWER_SUM, UPPER_SUM, SIGNAL, TRACKS };

static vr_status read_tracks(vr_context *ctx, const vr_control_chart *model, double *tracks[TRACKS])
{
    for (size_t j = 0; j < TRACKS; j++) {
        tracks[j] = VRI_SCRATCH(ctx, double, model->extent.n);
        VRI_ALLOCATED(tracks[j]);
    }

    for (size_t t = 0; t < model->extent.n; t++) {
        const vr_control_point *point = &model->points[t].point;

        tracks[STATISTIC][t] = point->statistic;
        tracks[LOWER][t] = point->lower;
        tracks[UPPER][t] = point->upper;
        tracks[LOWER_SUM][t] = point->lower_sum;
        tracks[UPPER_SUM][t] = point->upper_sum;
        tracks[SIGNAL][t] = point->signals ? point->statistic : NAN;
    }
    return VR_OK;
}

/* A few subgroups are named on the axis, and more are numbered. */
static vr_status place_subgroups(vr_context *ctx, const vri_frame *frame,
                                 const vr_control_chart *model, vri_timeline *timeline)
{
    const size_t n = model->extent.n;
    if (n > MOST_NAMED) {
        timeline->axis = (vri_axis){.title = "Subgroup, in order", .whole = true};
        return VR_OK;
    }

    const char **names = VRI_SCRATCH(ctx, const char *, n);
    VRI_ALLOCATED(names);
    for (size_t t = 0; t < n; t++) {
        names[t] = model->points[t].name;
        timeline->times[t] = (double)t;
    }

    timeline->axis = (vri_axis){
        .title = vri_variable_axis(&frame->formula.variables[1]).title,
        .categories = names,
        .category_count = n,
    };
    return VR_OK;
}

static vri_axis statistic_axis(const vri_frame *frame, const vr_control_chart *model,
                               vr_report *report)
{
    if (model->now.chart == VR_CHART_CUSUM)
        return (vri_axis){.title = "Cumulative sum, in standard errors"};

    vri_axis axis = vri_variable_axis(frame->formula.variables);
    if (model->now.chart == VR_CHART_EWMA)
        axis.title = vri_report_text(report, "EWMA of %s", axis.title);
    else if (model->has_subgroups)
        axis.title = vri_report_text(report, "Mean of %s", axis.title);
    return axis;
}

/* A line, with its points if they are few. */
static void add_statistic(vr_report *report, vr_chart *chart, vri_layer line)
{
    vri_chart_add(report, chart, line);

    line.mark = VR_MARK_POINTS;
    if (line.count <= MOST_DOTTED)
        vri_chart_add(report, chart, line);
}

static void add_accent(vr_report *report, vr_chart *chart, vr_mark mark, vri_layer layer)
{
    layer.mark = mark;
    layer.tone = VRI_ACCENT;
    vri_chart_add(report, chart, layer);
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    static const char *const titles[] = {"Shewhart chart", "EWMA chart", "CUSUM chart"};
    const vr_control_chart *model = (const vr_control_chart *)subject->model;
    const bool is_cusum = model->now.chart == VR_CHART_CUSUM;
    const size_t n = model->extent.n;

    double *tracks[TRACKS];
    vri_timeline timeline;
    VRI_TRY(read_tracks(ctx, model, tracks));
    VRI_TRY(vri_timeline_of(ctx, subject->frame, &model->extent.clock, n, &timeline));
    if (model->has_subgroups)
        VRI_TRY(place_subgroups(ctx, subject->frame, model, &timeline));

    const double *times = timeline.times;
    const vri_axis axis = statistic_axis(subject->frame, model, report);
    vr_chart *chart =
        vri_report_add_chart(report, "control", titles[model->now.chart], timeline.axis, axis);

    const double center = is_cusum ? 0 : model->limits.center;
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, center, VRI_GUIDE);
    add_accent(report, chart, VR_MARK_LINE, vri_series_line(times, tracks[LOWER], n));
    add_accent(report, chart, VR_MARK_LINE, vri_series_line(times, tracks[UPPER], n));

    if (is_cusum) {
        add_statistic(report, chart, vri_series_line(times, tracks[LOWER_SUM], n));
        add_statistic(report, chart, vri_series_line(times, tracks[UPPER_SUM], n));
    } else {
        add_statistic(report, chart, vri_series_line(times, tracks[STATISTIC], n));
    }

    add_accent(report, chart, VR_MARK_POINTS, vri_series_line(times, tracks[SIGNAL], n));
    return VR_OK;
}

const vri_painting vri_control_chart_charts = {.paint = paint};
