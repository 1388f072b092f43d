/* P(Q < 0) for Q = sum of w(i) Z(i)^2, by inverting its moment generating function,
 *
 *     M(s) = product of (1 - 2 s w(i))^(-1/2).
 *
 * For any c < 0 at which M is finite,
 *
 *     P(Q < 0) = 1 / pi * integral over t > 0 of the real part of -M(s) / s,   s = c + i t.
 *
 * Taking c at the saddle point of M(s) / s keeps the digits of a small tail: Rice (1980),
 * "Distribution of quadratic forms in normal random variables: evaluation by numerical
 * integration". */
#include "probability/quadratic_form.h"

#include <math.h>
#include <stdbool.h>

#include "kernel/optimise/search.h"

typedef struct quadratic_form {
    const double *weights;
    size_t count;
} quadratic_form;

/* The derivative of log(M(s) / s), which is 0 at the saddle point. */
static double log_slope(double s, void *user)
{
    const quadratic_form *form = user;

    double slope = -1 / s;
    for (size_t i = 0; i < form->count; i++)
        slope += form->weights[i] / (1 - 2 * s * form->weights[i]);

    return slope;
}

/* The real part of -M(s) / s at s = c + i t. The factors are multiplied in polar form. */
static double integrand(const quadratic_form *form, double c, double t)
{
    double log_modulus = -log(hypot(c, t));
    double angle = atan2(t, -c);

    for (size_t i = 0; i < form->count; i++) {
        const double real = 1 - 2 * c * form->weights[i];
        const double imaginary = -2 * t * form->weights[i];

        log_modulus -= log(hypot(real, imaginary)) / 2;
        angle -= atan2(imaginary, real) / 2;
    }
    return exp(log_modulus) * cos(angle);
}

/* With t = width sinh(u), the trapezoidal rule in u converges exponentially. */
static double integrate_along_line(const quadratic_form *form, double c, double width)
{
    const double step = 1.0 / 32;
    const double last_u = 60;

    double sum = integrand(form, c, 0) / 2;
    for (int k = 1; k * step < last_u; k++) {
        const double u = k * step;
        sum += integrand(form, c, width * sinh(u)) * cosh(u);
    }
    return sum * width * step;
}

double vri_quadratic_form_negative(const double *weights, size_t count)
{
    double most_negative = 0;
    double most_positive = 0;
    for (size_t i = 0; i < count; i++) {
        most_negative = fmin(most_negative, weights[i]);
        most_positive = fmax(most_positive, weights[i]);
    }

    const bool has_one_sign = most_negative == 0 || most_positive == 0;
    if (has_one_sign)
        return most_negative < 0 ? 1 : 0;

    /* The saddle point lies between 0 and the nearest singularity of M to the left of it. */
    quadratic_form form = {.weights = weights, .count = count};
    const double singularity = 1 / (2 * most_negative);
    const double margin = 1e-9;
    const double saddle =
        vri_find_root(log_slope, &form, singularity * (1 - margin), singularity * margin);

    /* The integrand changes over the distance to the nearer of the two. */
    const double width = fmin(-saddle, saddle - singularity);
    return fmin(integrate_along_line(&form, saddle, width) / M_PI, 1);
}
