/* The coefficients of an ARIMA model, in the form that all models share. */
#include "timeseries/arima/arima.h"

/* The inference's arrays keep a place for the mean even if there is none. */
static size_t index_of(const vr_arima *model, size_t place)
{
    const bool is_past_absent_mean = !model->has_mean && place >= vri_term_count(&model->orders);
    return is_past_absent_mean ? place + 1 : place;
}

static double estimate_at(const vr_model *base, size_t place)
{
    const vr_arima *model = (const vr_arima *)base;
    return model->inference.estimates[index_of(model, place)];
}

static double std_error_at(const vr_model *base, size_t place)
{
    const vr_arima *model = (const vr_arima *)base;
    return model->inference.std_errors[index_of(model, place)];
}

static double covariance_at(const vr_model *base, size_t a, size_t b)
{
    const vr_arima *model = (const vr_arima *)base;
    if (isnan(std_error_at(base, a)) || isnan(std_error_at(base, b)))
        return NAN;

    const size_t row = index_of(model, vri_max_size(a, b));
    const size_t column = index_of(model, vri_min_size(a, b));
    return model->inference.covariance[row * vri_estimate_count(model) + column];
}

/* The coefficients that are not aliased, and the error variance. */
static double count_parameters(const vr_model *base, size_t coefficients)
{
    double count = 1;
    for (size_t place = 0; place < coefficients; place++)
        if (!isnan(estimate_at(base, place)))
            count++;
    return count;
}

void vri_arima_estimates(const vr_model *base, vri_estimates *out)
{
    const vr_arima *model = (const vr_arima *)base;

    out->count = vri_estimate_count(model) - (model->has_mean ? 0 : 1);
    out->names = model->names;
    out->estimate = estimate_at;
    out->std_error = std_error_at;
    out->covariance = model->inference.covariance ? covariance_at : NULL;
    out->why_aliased = "earlier terms determine it, or differencing removes it";

    out->df = INFINITY;
    out->conf_level = model->base.conf_level;
    out->critical = model->base.critical;

    out->n = model->summary.n;
    out->log_likelihood = model->summary.log_likelihood;
    out->parameter_count = count_parameters(base, out->count);
}

size_t vr_arima_coefficient_count(const vr_arima *model)
{
    model = VRI_IF_KIND(model, arima);
    return vr_model_coefficient_count(VR_MODEL(model));
}

const char *vr_arima_coefficient_name(const vr_arima *model, size_t place)
{
    model = VRI_IF_KIND(model, arima);
    return vr_model_coefficient_name(VR_MODEL(model), place);
}

vr_status vr_arima_get_coefficient(vr_context *ctx, const vr_arima *model, size_t place,
                                   vr_coefficient *coefficient)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE_KIND(ctx, model, arima);
    return vr_model_get_coefficient(ctx, VR_MODEL(model), place, coefficient);
}

vr_status vr_arima_get_summary(vr_context *ctx, const vr_arima *model, vr_arima_summary *summary)
{
    VRI_REQUIRE_KIND(ctx, model, arima);
    VRI_REQUIRE(ctx, model);
    return vri_result_store(ctx, summary, &model->summary, sizeof model->summary);
}
