#include "analysis/saving.h"
#include "timeseries/smoothing/trend.h"

vr_status vri_trend_store(vri_store *store, vr_model *model)
{
    vr_trend *trend = (vr_trend *)model;
    if (store->loading)
        vri_trend_take_options(trend);
    VRI_TRY(vri_store_forecaster(store, &trend->base, vri_trend_forecast));
    VRI_TRY(vri_store_least_squares(store, &trend->fit, trend->degree + trend->period));
    return vri_store_number(store, "residual_sd", &trend->residual_sd);
}

VRI_DEFINE_LOADING(trend, &vri_trend_procedure)
