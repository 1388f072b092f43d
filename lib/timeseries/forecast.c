/* Forecasts in reports and for the rows of new data, for any model that can make them. */
#include "timeseries/forecast.h"

vr_status vri_forecaster_start(vr_context *ctx, vri_forecaster *model, const vri_series *x,
                               double conf_level, double df)
{
    model->steps = x->n;
    model->conf_level = conf_level;
    model->df = df;
    model->critical = vri_t_critical(df, conf_level, VR_TWO_SIDED);
    return vri_series_model_start(ctx, &model->series, x);
}

vr_status vri_check_update(vr_context *ctx, const void *model, double value)
{
    if (!ctx)
        return VR_ERROR_ARGUMENT;
    VRI_REQUIRE(ctx, model);
    return vri_check_observation(ctx, value);
}

vr_status vri_check_forecast(vr_context *ctx, const void *model, size_t horizon,
                             const vr_forecast *forecasts)
{
    if (!ctx)
        return VR_ERROR_ARGUMENT;
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, forecasts);

    if (horizon > VRI_MAX_HORIZON)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a forecast reaches at most %d steps",
                        VRI_MAX_HORIZON);
    return VR_OK;
}

static vr_status forecast_in_scratch(vr_context *ctx, const vri_forecaster *model, size_t horizon,
                                     vr_forecast **out)
{
    *out = VRI_SCRATCH(ctx, vr_forecast, vri_min_size(horizon, VRI_MAX_HORIZON));
    VRI_ALLOCATED(*out);
    VRI_TRY(vri_check_forecast(ctx, model, horizon, *out));
    return model->forecast(ctx, model, horizon, *out);
}

#define COLUMN(field, heading) VRI_COLUMN(vr_forecast, field, heading, VRI_REAL)
static const vri_table forecast_table =
    VRI_TABLE("forecasts", "Forecasts", COLUMN(forecast, "Forecast"), COLUMN(std_error, "SE"),
              COLUMN(pred_low, "Lower"), COLUMN(pred_high, "Upper"));

vr_status vri_report_forecasts(vr_context *ctx, const vri_forecaster *model, size_t horizon,
                               vr_report *report)
{
    const vri_clock *clock = &model->series.extent.clock;
    vr_forecast *forecasts;
    VRI_TRY(forecast_in_scratch(ctx, model, horizon, &forecasts));

    vri_forecasts *results = VRI_NEW(ctx, &report->pool, vri_forecasts, 1);
    VRI_ALLOCATED(results);
    results->steps = VRI_COPY(ctx, &report->pool, forecasts, horizon);
    VRI_ALLOCATED(results->steps);
    results->count = horizon;
    report->results = results;

    const uint64_t updates = model->steps - model->series.extent.n;
    if (updates)
        vri_report_lead(report, "updates", "Steps taken since the fit: %.0f", (double)updates);

    for (size_t h = 0; h < horizon; h++) {
        const vri_number_text label = clock->timed ? vri_clock_label(clock, NULL, model->steps + h)
                                                   : vri_number_exact((double)h + 1);
        vri_report_add_row(report, &forecast_table, label.text, &forecasts[h]);
    }

    vri_report_retitle(report, "forecasts", NULL, "Forecasts, with %.10g%% prediction intervals",
                       100 * model->conf_level);
    return VR_OK;
}

vr_status vri_place_new_rows(vr_context *ctx, const vri_forecaster *model, const vr_dataset *data,
                             vri_new_rows *out)
{
    const vri_clock *clock = &model->series.extent.clock;
    const char *time;
    vri_frame frame;
    VRI_TRY(vri_new_times(ctx, &model->series.model, data, &time, &frame));

    *out = (vri_new_rows){
        .timing = {.data = data, .time = vri_frame_extra(&frame, "time"), .clock = clock},
    };

    if (!time) {
        out->steps = VRI_SCRATCH(ctx, double, data->rows);
        VRI_ALLOCATED(out->steps);
        for (size_t i = 0; i < data->rows; i++)
            out->steps[i] = (double)(model->steps + i);
        return VR_OK;
    }

    if (frame.n < data->rows)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is missing in a row of the new data", time);
    return vri_clock_steps(ctx, clock, &frame, &out->steps);
}

vr_status vri_require_future(vr_context *ctx, const vri_forecaster *model, const vri_new_rows *rows)
{
    const vri_clock *clock = &model->series.extent.clock;

    for (size_t i = 0; i < rows->timing.data->rows; i++)
        if (!vri_is_future(model, rows->steps[i]))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "row %zu of the new data is not in the future; the series ends at %s",
                            i + 1, vri_clock_label(clock, NULL, model->steps - 1).text);
    return VR_OK;
}

vr_status vri_forecast_rows(vr_context *ctx, const vri_forecaster *model, const vri_new_rows *rows,
                            const double *effects, vr_dataset *out)
{
    const double *steps = rows->steps;
    const double next_step = (double)model->steps;

    /* A horizon past the limit is refused, so one step past it will do. */
    double horizon = 0;
    for (size_t i = 0; i < out->rows; i++)
        horizon = fmax(horizon, steps[i] + 1 - next_step);
    horizon = fmin(horizon, VRI_MAX_HORIZON + 1);

    vr_forecast *forecasts;
    VRI_TRY(forecast_in_scratch(ctx, model, (size_t)horizon, &forecasts));

    enum { FORECAST, STD_ERROR, LOWER, UPPER, COLUMNS };
    double *columns[COLUMNS];
    for (size_t j = 0; j < COLUMNS; j++) {
        const vri_table_column *column = &forecast_table.columns[j];
        columns[j] = vri_dataset_add_result(ctx, out, column->name, column->heading);
        VRI_ALLOCATED(columns[j]);
    }

    for (size_t i = 0; i < out->rows; i++) {
        if (!vri_is_future(model, steps[i]))
            continue;

        const vr_forecast *forecast = &forecasts[(size_t)(steps[i] - next_step)];
        const double effect = effects ? effects[i] : 0;
        columns[FORECAST][i] = forecast->forecast + effect;
        columns[STD_ERROR][i] = forecast->std_error;
        columns[LOWER][i] = forecast->pred_low + effect;
        columns[UPPER][i] = forecast->pred_high + effect;
    }
    return vri_add_times(ctx, &model->series.extent.clock, steps, out);
}

vr_status vri_series_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                             vr_dataset *out)
{
    const vri_forecaster *forecaster = (const vri_forecaster *)model;

    vri_new_rows rows;
    VRI_TRY(vri_place_new_rows(ctx, forecaster, data, &rows));
    VRI_TRY(vri_require_future(ctx, forecaster, &rows));
    return vri_forecast_rows(ctx, forecaster, &rows, NULL, out);
}
