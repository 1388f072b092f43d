/* Series against time: their fits, forecasts and components. */
#include <string.h>

#include "timeseries/charts.h"
#include "timeseries/forecast.h"

static const double inner_level = 0.8;

vr_status vri_timeline_of(vr_context *ctx, const vri_frame *frame, const vri_clock *clock,
                          size_t steps, vri_timeline *out)
{
    out->axis = clock->timed ? vri_variable_axis(vri_frame_extra(frame, "time"))
                             : (vri_axis){"Step", .whole = true};
    out->times = VRI_SCRATCH(ctx, double, steps);
    VRI_ALLOCATED(out->times);
    for (size_t t = 0; t < steps; t++)
        out->times[t] = clock->timed ? vri_clock_time(clock, t) : (double)t + 1;
    return VR_OK;
}

/* A line, and a point for each value between two gaps, which a line would not show. */
static vr_status add_line(vr_context *ctx, vr_report *report, vr_chart *chart, vri_layer line)
{
    double *x = VRI_SCRATCH(ctx, double, line.count), *y = VRI_SCRATCH(ctx, double, line.count);
    size_t alone = 0;
    VRI_ALLOCATED(x && y);
    for (size_t t = 0; t < line.count; t++)
        if (!isnan(line.y[t]) && (!t || isnan(line.y[t - 1])) &&
            (t + 1 == line.count || isnan(line.y[t + 1])))
            x[alone] = line.x[t], y[alone++] = line.y[t];
    vri_chart_add(report, chart, line);
    if (alone)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_POINTS, alone, x, y, .series = line.series});
    return VR_OK;
}

/* Draws the model's track of that name, if it has one, under its label if `in_legend`. */
static vr_status add_track(vr_context *ctx, vr_report *report, vr_chart *chart,
                           const vri_series_model *model, const double *times, const char *name,
                           bool in_legend)
{
    for (size_t j = 0; j < model->track_count; j++)
        if (!strcmp(model->tracks[j].name, name))
            return add_line(ctx, report, chart,
                            (vri_layer){VR_MARK_LINE, model->extent.n, times,
                                        model->tracks[j].values,
                                        .series = in_legend ? model->tracks[j].label : NULL});
    return VR_OK;
}

/* The forecasts; or the predictions for new rows, if those are the next steps in order. */
static const vr_table *find_forecasts(const vri_forecaster *model, const vr_report *report)
{
    const vr_table *table = vr_report_table(report, "forecasts");
    const vri_clock *clock = &model->series.extent.clock;
    if (table)
        return table;
    table = vr_report_table(report, "predictions");
    for (size_t h = 0; table && clock->timed && h < table->row_count; h++) {
        const char *time = vr_table_text(table, h, table->column_count - 1);
        if (!time || strcmp(time, vri_clock_label(clock, NULL, model->steps + h).text) != 0)
            return NULL;
    }
    return table;
}

/* The outer band is the table's. An inner one follows from it where it is symmetric. */
static vr_status add_fan(vr_context *ctx, vr_report *report, vr_chart *chart,
                         const vri_forecaster *model, const vr_table *table, const double *times)
{
    const size_t count = table->row_count;
    const double *mean = vri_table_numbers(ctx, table, "forecast");
    double *low = vri_table_numbers(ctx, table, "pred_low");
    double *high = vri_table_numbers(ctx, table, "pred_high");
    VRI_ALLOCATED(mean && low && high);
    const vri_layer band = {count > 1 ? VR_MARK_BAND : VR_MARK_SEGMENTS,
                            count,
                            times,
                            low,
                            count > 1 ? NULL : times,
                            high,
                            .series = "Forecast"};
    vri_chart_add(report, chart, band);
    const double df = model->series.model.procedure == &vri_trend_procedure
                          ? vri_named_cell(vr_report_table(report, "fit"), 0, "df_residual")
                          : INFINITY;
    const double share = vri_t_critical(df, inner_level, VR_TWO_SIDED) / model->critical;
    bool has_inner = count > 1 && model->conf_level > inner_level;
    for (size_t h = 0; h < count; h++) {
        const double margin = high[h] - mean[h];
        has_inner = has_inner && fabs(mean[h] - low[h] - margin) <= 1e-6 * margin;
        low[h] = mean[h] - share * margin, high[h] = mean[h] + share * margin;
    }
    if (has_inner)
        vri_chart_add(report, chart, band);
    if (chart)
        chart->title = vri_report_text(
            report, "Forecasts, with %s%.10g%% prediction intervals",
            has_inner ? vri_report_text(report, "%g%% and ", 100 * inner_level) : "",
            100 * model->conf_level);
    return add_line(ctx, report, chart,
                    (vri_layer){VR_MARK_LINE, count, times, mean, .series = "Forecast"});
}

static vr_status paint_forecaster(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_forecaster *model = (const vri_forecaster *)subject->model;
    const vri_series_model *series = &model->series;
    const vr_table *forecasts = find_forecasts(model, report);
    const size_t horizon = forecasts ? forecasts->row_count : 0;
    const char *const tracks[] = {"observed", "fitted", "moving_mean"};
    vri_timeline line;
    VRI_TRY(
        vri_timeline_of(ctx, subject->frame, &series->extent.clock, model->steps + horizon, &line));
    vr_chart *chart = vri_report_add_chart(report, "series", "The series and its fit", line.axis,
                                           vri_variable_axis(subject->frame->formula.variables));
    for (size_t j = 0; j < VRI_COUNT_OF(tracks); j++)
        VRI_TRY(add_track(ctx, report, chart, series, line.times, tracks[j], true));
    if (horizon)
        VRI_TRY(add_fan(ctx, report, chart, model, forecasts, line.times + model->steps));
    chart =
        vri_report_add_chart(report, "residuals", "Residuals", line.axis, (vri_axis){"Residual"});
    VRI_TRY(add_track(ctx, report, chart, series, line.times, "residual", false));
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    return VR_OK;
}

static vr_status paint_decompose(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_series_model *model = (const vri_series_model *)subject->model;
    const vr_decompose_options *opt = subject->options;
    const bool ratios = opt->method == VR_DECOMPOSE_MULTIPLICATIVE;
    const vri_axis axis = vri_variable_axis(subject->frame->formula.variables);
    static const struct {
        const char *track, *title;
        bool is_level; /* it is drawn over the series */
    } parts[] = {{"trend", "The series and its trend", true},
                 {"seasonal", "Seasonal component", false},
                 {"remainder", "Remainder", false},
                 {"adjusted", "The series, seasonally adjusted", true}};
    vri_timeline line;
    VRI_TRY(vri_timeline_of(ctx, subject->frame, &model->extent.clock, model->extent.n, &line));
    for (size_t j = 0; j < VRI_COUNT_OF(parts); j++) {
        const bool is_level = parts[j].is_level;
        vr_chart *chart = vri_report_add_chart(report, parts[j].track, parts[j].title, line.axis,
                                               is_level || !ratios ? axis : (vri_axis){"Ratio"});
        if (is_level)
            VRI_TRY(add_track(ctx, report, chart, model, line.times, "observed", true));
        VRI_TRY(add_track(ctx, report, chart, model, line.times, parts[j].track, is_level));
        if (!is_level)
            vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, ratios, VRI_GUIDE);
    }
    return VR_OK;
}

static vr_status paint_stationarity(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_axis axis = vri_variable_axis(subject->frame->formula.variables);
    vri_series x;
    vri_timeline line;
    VRI_TRY(vri_series_read(ctx, subject->frame, 0, &x));
    VRI_TRY(vri_timeline_of(ctx, subject->frame, &x.extent.clock, x.n, &line));
    vr_chart *chart = vri_report_add_chart(report, "series", "The series", line.axis, axis);
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, x.n, line.times, x.values});
    for (size_t t = x.n; t-- > 1;)
        x.values[t] -= x.values[t - 1];
    chart = vri_report_add_chart(report, "differences", "First differences", line.axis,
                                 (vri_axis){vri_report_text(report, "Change in %s", axis.title)});
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, x.n - 1, line.times + 1, x.values + 1});
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    return VR_OK;
}

const vri_painting vri_forecaster_charts = {.paint = paint_forecaster};

const vri_painting vri_decompose_charts = {.paint = paint_decompose};

const vri_painting vri_stationarity_charts = {.paint = paint_stationarity};
