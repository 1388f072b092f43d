/* The records of a saved ARIMA model. They hold its standard errors, but not its covariance. */
#include "model/saving.h"
#include "timeseries/arima/arima.h"

static vr_status store_orders(vri_store *store, const vr_arima *model, vri_orders *orders)
{
    VRI_TRY(vri_store_count(store, "p", &orders->of[VRI_AR], 0, VRI_MOST_ORDER));
    VRI_TRY(vri_store_count(store, "d", &orders->d, 0, VRI_MOST_DIFFERENCES));
    VRI_TRY(vri_store_count(store, "q", &orders->of[VRI_MA], 0, VRI_MOST_ORDER));
    VRI_TRY(vri_store_count(store, "seasonal_p", &orders->of[VRI_SAR], 0, VRI_MOST_SEASONAL_ORDER));
    VRI_TRY(vri_store_count(store, "seasonal_d", &orders->seasonal_d, 0, VRI_MOST_DIFFERENCES));
    VRI_TRY(vri_store_count(store, "seasonal_q", &orders->of[VRI_SMA], 0, VRI_MOST_SEASONAL_ORDER));
    VRI_TRY(vri_store_count(store, "period", &orders->period, 1, VRI_MOST_STATE));

    const vr_arima_options *opt = model->base.series.model.options;
    if (opt->drift != VR_AUTO)
        VRI_TRY(vri_store_flag(store, "has_drift", &orders->drift));

    return vri_store_require(store, "period", vri_state_size(orders) <= VRI_MOST_STATE);
}

static vr_status store_estimates(vri_store *store, vr_arima *model)
{
    vri_arima_inference *inference = &model->inference;
    const size_t count = vri_estimate_count(model);

    VRI_TRY(vri_store_flag(store, "has_mean", &model->has_mean));
    VRI_TRY(vri_store_numbers(store, "estimates", &inference->estimates, count));
    VRI_TRY(vri_store_numbers(store, "std_errors", &inference->std_errors, count));
    VRI_TRY(vri_store_number(store, "error_variance", &inference->sigma2));
    VRI_TRY(vri_store_flag(store, "is_curved", &inference->curved));
    return vri_store_flag(store, "has_unit_root", &model->at_edge);
}

static vr_status store_diagnostics(vri_store *store, vr_arima *model)
{
    VRI_TRY(VRI_STORE_FIELDS(store, "summary", vr_arima_summary, &model->summary, n, bic));
    VRI_TRY(VRI_STORE_FIELDS(store, "ljung_box", vri_test, &model->ljung_box, statistic, critical));
    VRI_TRY(vri_store_count(store, "ljung_box_lags", &model->ljung_box_lags, 0, SIZE_MAX));

    VRI_TRY(VRI_STORE_LIST(store, "trials", model->trials, model->trial_count));
    for (size_t i = 0; i < model->trial_count; i++) {
        VRI_TRY(store_orders(store, model, &model->trials[i].orders));
        VRI_TRY(vri_store_number(store, "aicc", &model->trials[i].aicc));
        VRI_TRY(vri_store_optional_text(store, "verdict", &model->trials[i].verdict));
    }
    return VR_OK;
}

/* The state is the ARMA part's forecasts, and then the latest values less their regression. Its
 * variance is over the error variance. A fit leaves no part of it diffuse. */
static vr_status store_filter(vri_store *store, vri_kalman *filter)
{
    const size_t m = filter->size;
    VRI_TRY(vri_store_require(store, "state", !filter->unknown));
    VRI_TRY(vri_store_in_place(store, "state", filter->state, m));
    VRI_TRY(vri_store_in_place(store, "state_variance", filter->variance, m * m));
    VRI_TRY(vri_store_in_place(store, "gain", filter->gain, m));
    VRI_TRY(vri_store_number(store, "innovation_variance", &filter->error_variance));
    return vri_store_count(store, "steady_steps", &filter->settled, 0, m + 1);
}

vr_status vri_arima_store(vri_store *store, vr_model *base)
{
    vr_arima *model = (vr_arima *)base;
    VRI_TRY(vri_store_forecaster(store, &model->base, vri_arima_forecast));
    VRI_TRY(vri_store_design(store, &model->design));
    VRI_TRY(store_orders(store, model, &model->orders));
    VRI_TRY(store_estimates(store, model));
    VRI_TRY(store_diagnostics(store, model));

    if (store->loading) {
        /* A damaged file must not ask for more memory than it could fill. */
        const size_t m = vri_state_size(&model->orders);
        VRI_TRY(vri_store_require(store, "state_variance", m * m * sizeof(double) < store->size));
        VRI_TRY(vri_arima_assemble(store->ctx, model));
    }
    return store_filter(store, &model->filter);
}
