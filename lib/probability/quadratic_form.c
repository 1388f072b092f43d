/* Inverts the moment generating function M along a line through the saddle point of M(s)/s, which
 * keeps the digits of a small tail: Rice (1980), "Distribution of quadratic forms in normal random
 * variables: evaluation by numerical integration". */
#include "probability/quadratic_form.h"

#include <math.h>

#include "kernel/optimise/search.h"

typedef struct form {
    const double *weights;
    size_t count;
} form;

/* The derivative of log(M(s)/s). */
static double slope(double s, void *user)
{
    const form *q = user;
    double sum = -1 / s;
    for (size_t i = 0; i < q->count; i++)
        sum += q->weights[i] / (1 - 2 * s * q->weights[i]);
    return sum;
}

/* The real part of -M(s)/s at s = c + it. */
static double integrand(const form *q, double c, double t)
{
    double log_size = -log(hypot(c, t)), angle = atan2(t, -c);
    for (size_t i = 0; i < q->count; i++) {
        const double real = 1 - 2 * c * q->weights[i], imaginary = -2 * t * q->weights[i];
        log_size -= log(hypot(real, imaginary)) / 2;
        angle -= atan2(imaginary, real) / 2;
    }
    return exp(log_size) * cos(angle);
}

double vri_quadratic_form_negative(const double *weights, size_t count)
{
    double least = 0, most = 0;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, weights[i]), most = fmax(most, weights[i]);
    if (least == 0 || most == 0)
        return least < 0;

    form q = {weights, count};
    const double pole = 1 / (2 * least);
    const double c = vri_find_root(slope, &q, pole * (1 - 1e-9), pole * 1e-9);
    /* With t = width sinh(u), the trapezium rule converges exponentially. */
    const double width = fmin(-c, c - pole), step = 1.0 / 32;
    double sum = integrand(&q, c, 0) / 2;
    for (int k = 1; k * step < 60; k++)
        sum += integrand(&q, c, width * sinh(k * step)) * cosh(k * step);
    return fmin(sum * width * step / M_PI, 1);
}
