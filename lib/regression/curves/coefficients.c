/* A curve's coefficients, in the form that all models share. */
#include "regression/curves/curve.h"

static double estimate_at(const vr_model *model, size_t place)
{
    return ((const vr_curve *)model)->estimates[place];
}

/* The length of a row of the root, which is finite even where its square is not. */
static double std_error_at(const vr_model *model, size_t place)
{
    const vr_curve *curve = (const vr_curve *)model;

    double std_error = 0;
    for (size_t k = 0; k < curve->p; k++)
        std_error = hypot(std_error, curve->root[place * curve->p + k]);
    return std_error;
}

static double covariance_at(const vr_model *model, size_t a, size_t b)
{
    const vr_curve *curve = (const vr_curve *)model;

    double sum = 0;
    for (size_t k = 0; k < curve->p; k++)
        sum += curve->root[a * curve->p + k] * curve->root[b * curve->p + k];
    return sum;
}

void vri_curve_estimates(const vr_model *model, vri_estimates *out)
{
    const vr_curve *curve = (const vr_curve *)model;

    out->count = curve->p;
    out->names = curve->names;
    out->estimate = estimate_at;
    out->std_error = std_error_at;
    out->covariance = covariance_at;
    out->df = curve->summary.df_residual;
    out->conf_level = curve->conf_level;
    out->refine_interval = curve->refine_interval;
}

/* The likelihood is that of normal errors, whose variance counts as a parameter. */
void vri_least_squares_curve_estimates(const vr_model *model, vri_estimates *out)
{
    const vr_curve *curve = (const vr_curve *)model;
    const vr_curve_summary *s = &curve->summary;
    const bool lacks_weights = model->is_loaded && curve->weights; /* their logs are not saved */
    vri_curve_estimates(model, out);

    out->n = s->n;
    out->deviance = s->rss;
    out->df_residual = s->df_residual;
    out->dispersion = s->rss / s->df_residual;
    if (lacks_weights)
        return;

    out->parameter_count = s->n - s->df_residual + 1;
    out->log_likelihood = (curve->sum_log_weights - s->n * (log(2 * M_PI * s->rss / s->n) + 1)) / 2;
}

VRI_DEFINE_COEFFICIENTS(curve)

vr_status vr_curve_get_estimates(vr_context *ctx, const vr_curve *curve, double *estimates)
{
    VRI_REQUIRE_KIND(ctx, curve, curve);
    VRI_REQUIRE(ctx, curve);
    VRI_REQUIRE(ctx, estimates);

    for (size_t j = 0; j < curve->p; j++)
        estimates[j] = curve->estimates[j];
    return VR_OK;
}
