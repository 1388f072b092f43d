/* A linear model's coefficients in the form that all models share, and the typed getters. */
#include "model/estimates.h"

#include "regression/linear/lm.h"
#include "regression/linear/sandwich.h"

/* The design's column for the coefficient at place 0. */
static size_t first_column(const vr_lm *lm)
{
    return lm->design.intercept ? 0 : 1;
}

static bool is_estimated(const vr_lm *lm, size_t column)
{
    const bool is_unknown_intercept = column == 0 && lm->lacks_means;
    return lm->fit.kept[column] && !is_unknown_intercept;
}

static double estimate_at(const vr_model *model, size_t place)
{
    const vr_lm *lm = (const vr_lm *)model;
    const size_t column = first_column(lm) + place;

    return is_estimated(lm, column) ? lm->fit.coefficients[column].hi : NAN;
}

static double std_error_at(const vr_model *model, size_t place)
{
    const vr_lm *lm = (const vr_lm *)model;
    const size_t column = first_column(lm) + place;

    return is_estimated(lm, column) ? lm->std_errors[column] : NAN;
}

static double residual_variance(const vr_lm *lm)
{
    return lm->fit.rss / lm->summary.df_residual;
}

static double covariance_at(const vr_model *model, size_t a, size_t b)
{
    const vr_lm *lm = (const vr_lm *)model;
    const size_t i = first_column(lm) + a;
    const size_t j = first_column(lm) + b;

    if (isnan(std_error_at(model, a)) || isnan(std_error_at(model, b)))
        return NAN;
    if (lm->sandwich)
        return vri_lm_robust_covariance(lm, i, j);
    return residual_variance(lm) * vri_least_squares_inverse(&lm->fit, i, j);
}

void vri_lm_estimates(const vr_model *model, double conf_level, vri_estimates *out)
{
    const vr_lm *lm = (const vr_lm *)model;

    *out = (vri_estimates){
        .count = lm->fit.p - first_column(lm),
        .names = lm->design.names + first_column(lm),
        .estimate = estimate_at,
        .covariance = covariance_at,
        .std_error = std_error_at,
        .df = lm->summary.df_residual,
        .conf_level = conf_level,
        .critical = lm->critical_t,
        .design = &lm->design,
        .n = lm->summary.n,
        .log_likelihood = lm->summary.log_likelihood,
        .parameter_count = (double)lm->fit.rank + 1,
        .deviance = lm->fit.rss,
        .df_residual = lm->summary.df_residual,
        .dispersion = residual_variance(lm),
    };
}

static double sum_of_squares(const vr_lm *lm, size_t column)
{
    return vri_lm_product(&lm->sums, lm->design.intercept, column, column).hi;
}

/* With Sxx and Syy the sums of squares of the column and the response, beta = b sqrt(Sxx / Syy),
 * and the variance inflation factor is Sxx times the column's element of the inverse of X'X. */
vr_lm_coefficient vri_lm_coefficient(const vr_lm *lm, size_t column)
{
    const vr_coefficient shared = vri_coefficient_at(&lm->model, column - first_column(lm));

    const bool is_slope = column > 0 && is_estimated(lm, column);
    const double sxx = is_slope ? sum_of_squares(lm, column) : NAN;
    const double syy = sum_of_squares(lm, lm->fit.p);
    const double vif = vri_least_squares_inverse(&lm->fit, column, column) * sxx;

    return (vr_lm_coefficient){
        .size = sizeof(vr_lm_coefficient),
        .estimate = shared.estimate,
        .std_error = shared.std_error,
        .statistic = shared.statistic,
        .p_value = shared.p_value,
        .conf_low = shared.conf_low,
        .conf_high = shared.conf_high,
        .beta = shared.estimate * sqrt(sxx) / sqrt(syy),
        .tolerance = 1 / vif,
        .vif = vif,
    };
}

vr_status vr_lm_get_summary(vr_context *ctx, const vr_lm *lm, vr_lm_summary *summary)
{
    VRI_REQUIRE_KIND(ctx, lm, lm);
    VRI_REQUIRE(ctx, lm);
    return vri_result_store(ctx, summary, &lm->summary, sizeof lm->summary);
}

size_t vr_lm_coefficient_count(const vr_lm *lm)
{
    lm = VRI_IF_KIND(lm, lm);
    return vr_model_coefficient_count(VR_MODEL(lm));
}

const char *vr_lm_coefficient_name(const vr_lm *lm, size_t place)
{
    lm = VRI_IF_KIND(lm, lm);
    return vr_model_coefficient_name(VR_MODEL(lm), place);
}

vr_status vr_lm_get_coefficient(vr_context *ctx, const vr_lm *lm, size_t place,
                                vr_lm_coefficient *coefficient)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE_KIND(ctx, lm, lm);
    VRI_REQUIRE(ctx, lm);
    VRI_TRY(vri_check_place(ctx, place, vr_lm_coefficient_count(lm)));

    const vr_lm_coefficient row = vri_lm_coefficient(lm, first_column(lm) + place);
    return vri_result_store(ctx, coefficient, &row, sizeof row);
}

vr_status vr_lm_get_covariance(vr_context *ctx, const vr_lm *lm, double *covariance)
{
    VRI_REQUIRE_KIND(ctx, lm, lm);
    return vr_model_get_covariance(ctx, VR_MODEL(lm), covariance);
}
