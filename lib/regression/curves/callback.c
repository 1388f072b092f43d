/* Evaluates a caller's function. If it has no gradient, that comes from central differences,
 * (f(b + h) - f(b - h)) / 2h, as in Dennis and Schnabel (1983), "Numerical Methods for
 * Unconstrained Optimization and Nonlinear Equations", section 5.6. */
#include "regression/curves/callback.h"

#include <string.h>

/* h over |b|. It is near the cube root of the rounding error, which suits central differences. */
#define RELATIVE_STEP 6e-6

/* A change in the function by less than this share of its value has too few digits. */
#define FAINT_CHANGE 1e-8

#define STEP_GROWTH 100

/* The derivative by b[j], which is moved and then put back. `value` is the function at b. */
static double central_difference(const vr_nls_options *options, double x, double *b, size_t j,
                                 double value)
{
    const double centre = b[j];
    double step = RELATIVE_STEP * (centre == 0 ? 1 : fabs(centre));
    double above;
    double below;

    /* The step grows if the function cannot feel it, as when a parameter passes close to zero. */
    for (;;) {
        b[j] = centre + step;
        above = options->function(options->user, x, b, NULL);
        b[j] = centre - step;
        below = options->function(options->user, x, b, NULL);

        const bool is_faint = fabs(above - below) < FAINT_CHANGE * fabs(value);
        if (!is_faint || step >= RELATIVE_STEP)
            break;
        step = fmin(STEP_GROWTH * step, RELATIVE_STEP);
    }
    b[j] = centre;

    if (isfinite(above) && isfinite(below))
        return (above - below) / ((centre + step) - (centre - step)); /* the steps as rounded */

    /* At the edge of the function's domain, one side must do. */
    return (isfinite(above) ? above - value : value - below) / step;
}

double vri_callback_value(const vr_nls_options *options, size_t p, const double *b, double x,
                          double *gradient)
{
    if (options->has_gradient)
        return options->function(options->user, x, b, gradient);

    double moved[VRI_MAX_CURVE_PARAMETERS];
    memcpy(moved, b, p * sizeof *b);

    const double value = options->function(options->user, x, moved, NULL);
    for (size_t j = 0; j < p; j++)
        gradient[j] = central_difference(options, x, moved, j, value);
    return value;
}

vr_curve_point vri_callback_at(const vr_curve *curve, double x, double weight)
{
    double gradient[VRI_MAX_CURVE_PARAMETERS] = {0};
    const double fitted =
        vri_callback_value(curve->model.options, curve->p, curve->estimates, x, gradient);

    return vri_curve_point(curve, fitted, vri_curve_delta_error(curve, gradient, 1), weight);
}
