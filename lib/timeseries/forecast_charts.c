/* The charts of any model that forecasts: the series with its fit and forecasts, and residuals. */
#include <string.h>

#include "timeseries/charts.h"
#include "timeseries/forecast.h"

static const double inner_level = 0.8;

static bool lists_next_steps(const vri_forecaster *model, const vr_table *predictions)
{
    const vri_clock *clock = &model->series.extent.clock;
    if (!clock->timed)
        return true;

    for (size_t h = 0; h < predictions->row_count; h++) {
        const char *time = vr_table_text(predictions, h, predictions->column_count - 1);
        if (!time || strcmp(time, vri_clock_label(clock, NULL, model->steps + h).text) != 0)
            return false;
    }
    return true;
}

/* The model's own forecasts; or else the predictions for new rows, if those are the next steps in
 * order. A report keeps predictions, of every kind of model, only as a table. */
static vr_status find_forecasts(vr_context *ctx, const vri_forecaster *model,
                                const vr_report *report, vri_forecasts *out)
{
    *out = *(const vri_forecasts *)report->results;

    const vr_table *predictions = vr_report_table(report, "predictions");
    if (out->count || !predictions || !lists_next_steps(model, predictions))
        return VR_OK;

    out->count = predictions->row_count;
    out->steps = VRI_SCRATCH(ctx, vr_forecast, out->count);
    VRI_ALLOCATED(out->steps);

    for (size_t h = 0; h < out->count; h++) {
        out->steps[h].forecast = vri_named_cell(predictions, h, "forecast");
        out->steps[h].pred_low = vri_named_cell(predictions, h, "pred_low");
        out->steps[h].pred_high = vri_named_cell(predictions, h, "pred_high");
    }
    return VR_OK;
}

/* An inner band follows from the outer one only where that is symmetric about the forecast. */
static bool has_inner_band(const vri_forecaster *model, vri_forecasts forecasts)
{
    const double tolerance = 1e-6;

    for (size_t h = 0; h < forecasts.count; h++) {
        const vr_forecast *step = &forecasts.steps[h];
        const double above = step->pred_high - step->forecast;
        const double below = step->forecast - step->pred_low;

        if (!(fabs(below - above) <= tolerance * above))
            return false;
    }
    return forecasts.count > 1 && model->conf_level > inner_level;
}

static vr_status add_fan(vr_context *ctx, vr_report *report, vr_chart *chart,
                         const vri_forecaster *model, vri_forecasts forecasts, const double *times)
{
    const size_t count = forecasts.count;
    double *mean = VRI_SCRATCH(ctx, double, count);
    double *low = VRI_SCRATCH(ctx, double, count);
    double *high = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(mean && low && high);

    for (size_t h = 0; h < count; h++) {
        mean[h] = forecasts.steps[h].forecast;
        low[h] = forecasts.steps[h].pred_low;
        high[h] = forecasts.steps[h].pred_high;
    }

    /* A band of one step would have no width. */
    const vri_layer band = {
        .mark = count > 1 ? VR_MARK_BAND : VR_MARK_SEGMENTS,
        .count = count,
        .x = times,
        .y = low,
        .x2 = count > 1 ? NULL : times,
        .y2 = high,
        .series = "Forecast",
    };
    vri_chart_add(report, chart, band);

    const char *inner_text = "";
    if (has_inner_band(model, forecasts)) {
        const double share = vri_t_critical(model->df, inner_level, VR_TWO_SIDED) / model->critical;
        for (size_t h = 0; h < count; h++) {
            const double margin = high[h] - mean[h];
            low[h] = mean[h] - share * margin;
            high[h] = mean[h] + share * margin;
        }

        vri_chart_add(report, chart, band);
        inner_text = vri_report_text(report, "%g%% and ", 100 * inner_level);
    }

    if (chart)
        chart->title = vri_report_text(report, "Forecasts, with %s%.10g%% prediction intervals",
                                       inner_text, 100 * model->conf_level);

    vri_layer line = vri_series_line(times, mean, count);
    line.series = "Forecast";
    return vri_chart_add_broken_line(ctx, report, chart, line);
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    static const char *const tracks[] = {"observed", "fitted", "moving_mean"};
    const vri_forecaster *model = (const vri_forecaster *)subject->model;
    const vri_series_model *series = &model->series;

    vri_forecasts forecasts;
    VRI_TRY(find_forecasts(ctx, model, report, &forecasts));

    const size_t steps = (size_t)model->steps + forecasts.count;
    vri_timeline timeline;
    VRI_TRY(vri_timeline_of(ctx, subject->frame, &series->extent.clock, steps, &timeline));

    const vri_axis axis = vri_variable_axis(subject->frame->formula.variables);
    vr_chart *chart =
        vri_report_add_chart(report, "series", "The series and its fit", timeline.axis, axis);
    for (size_t j = 0; j < VRI_COUNT_OF(tracks); j++)
        VRI_TRY(vri_chart_add_track(ctx, report, chart, series, timeline.times, tracks[j], true));
    if (forecasts.count)
        VRI_TRY(add_fan(ctx, report, chart, model, forecasts, timeline.times + model->steps));

    const vri_axis residual_axis = {.title = "Residual"};
    chart = vri_report_add_chart(report, "residuals", "Residuals", timeline.axis, residual_axis);
    VRI_TRY(vri_chart_add_track(ctx, report, chart, series, timeline.times, "residual", false));
    vri_chart_add_rule(report, chart, VR_MARK_HORIZONTAL, 0, VRI_GUIDE);
    return VR_OK;
}

const vri_painting vri_forecaster_charts = {.paint = paint};
