/* Estimable functions: Searle (1971), "Linear Models", section 5.4. With X W orthonormal, the
 * coefficients are b = W e for the effects e, which are independent and have the error's variance.
 * So the function c'b has the coordinates u = W'c, the value u'e, and u'u times that variance. */
#include "regression/anova/estimable.h"

void vri_add_coefficient(const vri_sums_of_squares *model, size_t j, double multiple,
                         vri_dd *function)
{
    /* W is upper triangular, so its row j starts at column j. */
    for (size_t k = j; k < model->design.p; k++) {
        const vri_dd step = vri_dd_scale(model->fit.basis[vri_upper(j, k)], multiple);
        function[k] = vri_dd_add(function[k], step);
    }
}

vri_dd vri_function_value(const vr_context *ctx, const vri_sums_of_squares *model,
                          const vri_dd *function, size_t response)
{
    const size_t p = model->design.p;
    return VRI_BEST(ctx, vri_dd_dot)(function, model->effects + response * p, p);
}

/* The function's variance if the error's is 1; NaN if it is not estimable. */
static double unit_variance(const vri_sums_of_squares *model, const vri_dd *function)
{
    double variance = 0;
    for (size_t k = 0; k < model->design.p; k++) {
        const double coordinate = function[k].hi;
        if (model->fit.kept[k]) {
            variance += coordinate * coordinate;
            continue;
        }

        const double root_mean_square = model->norms[k] > 0 ? model->norms[k] / model->norms[0] : 1;
        if (fabs(coordinate) > VRI_UNDETERMINED * root_mean_square)
            return NAN;
    }
    return variance;
}

vri_estimate vri_function_estimate(const vri_sums_of_squares *model, const vri_dd *function,
                                   vri_dd value, double error_sum_sq)
{
    const double variance = unit_variance(model, function);
    if (isnan(variance))
        return (vri_estimate){.value = NAN, .std_error = NAN};

    /* The sum of squares of a difference may have been rounded to below 0. */
    const double error_sd = sqrt(fmax(error_sum_sq, 0) / model->error.df);
    return (vri_estimate){.value = value.hi, .std_error = sqrt(variance) * error_sd};
}
