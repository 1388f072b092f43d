/* Models that forecast, and their forecasts in reports and for the rows of new data. */

#ifndef VRI_FORECAST_H
#define VRI_FORECAST_H

#include "formula/timing.h"
#include "timeseries/series.h"

typedef struct vri_forecaster vri_forecaster;

/* It leaves out any regressors, and may use scratch. */
typedef vr_status vri_forecasting(vr_context *ctx, const vri_forecaster *self, size_t horizon,
                                  vr_forecast *out);

/* The first member of a model that forecasts. */
struct vri_forecaster {
    vri_series_model series;
    uint64_t steps; /* taken so far, in the fit and since */
    double conf_level;
    double critical; /* the multiple of a standard error that gives an interval at that level */
    double df;       /* of the t that it comes from; it is for charts, and is not saved */
    vri_forecasting *forecast;
};

/* Fills in all but `forecast`. Intervals use Student's t, or the normal if df is infinite. */
vr_status vri_forecaster_start(vr_context *ctx, vri_forecaster *model, const vri_series *x,
                               double conf_level, double df);

vr_status vri_store_forecaster(vri_store *store, vri_forecaster *model, vri_forecasting *forecast);

static inline vr_forecast vri_forecast_of(const vri_forecaster *model, double mean,
                                          double std_error)
{
    const double margin = model->critical * std_error;
    return (vr_forecast){
        .forecast = mean,
        .std_error = std_error,
        .pred_low = mean - margin,
        .pred_high = mean + margin,
    };
}

/* These check the arguments of public functions. */
vr_status vri_check_update(vr_context *ctx, const void *model, double value);
vr_status vri_check_forecast(vr_context *ctx, const void *model, size_t horizon,
                             const vr_forecast *forecasts);

/* A report's forecasts, as its charts read them. They live in its pool. */
typedef struct vri_forecasts {
    vr_forecast *steps;
    size_t count;
} vri_forecasts;

/* Adds the table `forecasts`, and leaves a vri_forecasts as the report's results. */
vr_status vri_report_forecasts(vr_context *ctx, const vri_forecaster *model, size_t horizon,
                               vr_report *report);

/* The rows of new data, placed on a model's steps. They live in scratch. */
typedef struct vri_new_rows {
    vri_timing timing;
    double *steps; /* of each row */
} vri_new_rows;

static inline bool vri_is_future(const vri_forecaster *model, double step)
{
    return step >= (double)model->steps;
}

/* New rows are the next steps, unless they have the variable that gives the time. */
vr_status vri_place_new_rows(vr_context *ctx, const vri_forecaster *model, const vr_dataset *data,
                             vri_new_rows *out);

/* Refuses a row that is not after the series. */
vr_status vri_require_future(vr_context *ctx, const vri_forecaster *model,
                             const vri_new_rows *rows);

/* Adds a forecast for each row in the future, moved by its effect unless `effects` is NULL. */
vr_status vri_forecast_rows(vr_context *ctx, const vri_forecaster *model, const vri_new_rows *rows,
                            const double *effects, vr_dataset *out);

/* A vri_model_type's `predict`, for a model with no regressors. */
vr_status vri_series_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                             vr_dataset *out);

#endif
