/* The control chart, from its table of cases. */
#include "timeseries/charts.h"
#include "timeseries/control/points.h"

enum { MOST_NAMED = 30, MOST_DOTTED = 200 };
enum { STATISTIC, LOWER, UPPER, LOWER_SUM, UPPER_SUM, SIGNAL, TRACKS };

/* Each row carries its point's results. A point that does not signal has NaN in the last track. */
static vr_status read_tracks(vr_context *ctx, const vri_subject *subject,
                             const vri_control_points *points, double *tracks[TRACKS])
{
    const char *const names[TRACKS] = {"statistic", "lower",     "upper",
                                       "lower_sum", "upper_sum", "statistic"};
    const size_t n = points->extent.n;
    vr_dataset *cases;
    VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));
    const size_t signals = vri_string_set_find(&cases->names, vri_span_of("signal"));
    for (size_t j = 0; j < TRACKS; j++) {
        const double *column = vri_case_numbers(cases, names[j]);
        tracks[j] = VRI_SCRATCH(ctx, double, n);
        VRI_ALLOCATED(tracks[j]);
        for (size_t t = 0; t < n; t++)
            tracks[j][t] = NAN;
        for (size_t i = 0; column && i < cases->rows; i++) {
            const char *rule = vr_dataset_text(cases, signals, i);
            const double place = points->places[i];
            if (place >= 0 && place < (double)n && (j != SIGNAL || (rule && *rule)))
                tracks[j][(size_t)place] = column[i];
        }
    }
    return VR_OK;
}

static vr_status place_subgroups(vr_context *ctx, const vri_frame *frame,
                                 const vri_control_points *points, vri_timeline *line)
{
    const size_t n = points->extent.n;
    line->axis = (vri_axis){"Subgroup, in order", .whole = true};
    if (n > MOST_NAMED)
        return VR_OK;
    const char **names = VRI_SCRATCH(ctx, const char *, n);
    VRI_ALLOCATED(names);
    for (size_t t = 0; t < n; t++)
        names[t] = points->groups[t].name, line->times[t] = (double)t;
    line->axis = (vri_axis){vri_variable_axis(&frame->formula.variables[1]).title, names, n};
    return VR_OK;
}

static vr_status paint_control_chart(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_frame *frame = subject->frame;
    const vr_control_chart_options *opt = subject->options;
    const bool is_cusum = opt->chart == VR_CHART_CUSUM, grouped = frame->shape != VRI_ONE;
    const char *const titles[] = {"Shewhart chart", "EWMA chart", "CUSUM chart"};
    vri_control_points points;
    vri_timeline line;
    double *tracks[TRACKS];
    VRI_TRY(vri_control_points_of(ctx, frame, &points));
    const size_t n = points.extent.n;
    VRI_TRY(read_tracks(ctx, subject, &points, tracks));
    VRI_TRY(vri_timeline_of(ctx, frame, &points.extent.clock, n, &line));
    if (grouped)
        VRI_TRY(place_subgroups(ctx, frame, &points, &line));

    vri_axis axis = vri_variable_axis(frame->formula.variables);
    if (is_cusum)
        axis = (vri_axis){"Cumulative sum, in standard errors"};
    else if (grouped || opt->chart == VR_CHART_EWMA)
        axis.title = vri_report_text(report, "%s of %s",
                                     opt->chart == VR_CHART_EWMA ? "EWMA" : "Mean", axis.title);
    vr_chart *chart = vri_report_add_chart(report, "control", titles[opt->chart], line.axis, axis);
    vri_chart_add_rule(
        report, chart, VR_MARK_HORIZONTAL,
        is_cusum ? 0 : vri_named_cell(vr_report_table(report, "limits"), 0, "center"), VRI_GUIDE);
    for (size_t j = LOWER; j <= UPPER; j++)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_LINE, n, line.times, tracks[j], .tone = VRI_ACCENT});
    for (size_t j = is_cusum ? LOWER_SUM : STATISTIC; j <= (is_cusum ? UPPER_SUM : STATISTIC);
         j++) {
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, n, line.times, tracks[j]});
        if (n <= MOST_DOTTED)
            vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, n, line.times, tracks[j]});
    }
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_POINTS, n, line.times, tracks[SIGNAL], .tone = VRI_ACCENT});
    return VR_OK;
}

const vri_painting vri_control_chart_charts = {.paint = paint_control_chart};
