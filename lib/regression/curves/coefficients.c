/* A curve's coefficients with their Wald t tests: the report's table, and the public getters. */
#include "regression/curves/curve.h"

vr_coefficient vri_curve_coefficient(const vr_curve *curve, size_t j)
{
    double std_error = 0;
    for (size_t k = 0; k < curve->p; k++)
        std_error = hypot(std_error, curve->root[j * curve->p + k]);

    vr_coefficient coefficient = vri_wald_test(
        curve->estimates[j], std_error, curve->summary.df_residual, vri_curve_critical(curve));
    if (curve->refine_interval)
        curve->refine_interval(curve, j, &coefficient);
    return coefficient;
}

void vri_curve_report_coefficients(const vr_curve *curve, const char *prefix, vr_report *report)
{
    for (size_t j = 0; j < curve->p; j++) {
        const char *name = curve->names[j];
        const char *label = prefix ? vri_report_text(report, "%s %s", prefix, name) : name;

        vri_report_coefficient(report, label, vri_curve_coefficient(curve, j),
                               curve->summary.df_residual, curve->conf_level);
    }
}

size_t vr_curve_coefficient_count(const vr_curve *curve)
{
    return curve ? curve->p : 0;
}

const char *vr_curve_coefficient_name(const vr_curve *curve, size_t place)
{
    return place < vr_curve_coefficient_count(curve) ? curve->names[place] : NULL;
}

vr_status vr_curve_get_coefficient(vr_context *ctx, const vr_curve *curve, size_t place,
                                   vr_coefficient *coefficient)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, curve);
    VRI_TRY(vri_check_place(ctx, place, curve->p));

    const vr_coefficient full = vri_curve_coefficient(curve, place);
    return vri_result_store(ctx, coefficient, &full, sizeof full);
}

vr_status vr_curve_get_estimates(vr_context *ctx, const vr_curve *curve, double *estimates)
{
    VRI_REQUIRE(ctx, curve);
    VRI_REQUIRE(ctx, estimates);

    for (size_t j = 0; j < curve->p; j++)
        estimates[j] = curve->estimates[j];
    return VR_OK;
}

vr_status vr_curve_get_covariance(vr_context *ctx, const vr_curve *curve, double *covariance)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, curve);
    VRI_REQUIRE(ctx, covariance);

    const size_t p = curve->p;
    for (size_t i = 0; i < p; i++) {
        for (size_t j = 0; j < p; j++) {
            double sum = 0;
            for (size_t k = 0; k < p; k++)
                sum += curve->root[i * p + k] * curve->root[j * p + k];
            covariance[i * p + j] = sum;
        }
    }
    return VR_OK;
}
