#include "probability/special.h"

#include <float.h>

/* The expansions need about sqrt(a) terms; this allows for shapes up to 1e12. */
enum { MAX_TERMS = 20000000 };

double vri_log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* Gamma(a + 1) over Stirling's sqrt(2 pi a) (a/e)^a. */
static double stirling_ratio(double a)
{
    if (a < 15)
        return tgamma(a + 1) * exp(a) / (pow(a, a) * sqrt(2 * M_PI * a));
    const double s = 1 / (a * a);
    const double tail = 1.0 / 1680 - s * (1.0 / 1188 - s * 691 / 360360);
    return exp((1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * tail))) / a);
}

/* a log(a/m) - (a - m), given the gap a - m. It is a series where the two terms would cancel:
 * Loader (2000), "Fast and accurate computation of binomial probabilities". */
static double deviance(double a, double m, double gap)
{
    const double v = gap / (a + m);
    if (fabs(v) > 0.6)
        return a * (isinf(a / m) ? log(a) - log(m) : log(a / m)) - gap;
    double sum = 0, power = v;
    for (int k = 3; fabs(power) > 1e-18 * v * v; k += 2) {
        power *= v * v;
        sum += power / k;
    }
    return gap * v + 2 * a * sum;
}

/* Evaluates b0 + a1/(b1 + a2/(b2 + ...)) from the front: Lentz (1976). */
typedef struct fraction {
    double value, c, d;
} fraction;

static int extend(fraction *f, double a, double b)
{
    f->d = 1 / (b + a * f->d);
    f->c = b + a / f->c;
    f->value *= f->c * f->d;
    return fabs(f->c * f->d - 1) > DBL_EPSILON;
}

/* The series and Legendre's continued fraction: Abramowitz and Stegun 6.5.29 and 6.5.31. */
vri_tails vri_incomplete_gamma(double a, double x)
{
    if (x <= 0 || isinf(x))
        return (vri_tails){x > 0, x <= 0};
    /* x^a exp(-x) / Gamma(a + 1) */
    const double front = exp(-deviance(a, x, a - x)) / (sqrt(2 * M_PI * a) * stirling_ratio(a));
    int k = 1;
    if (x < a + 1) {
        vri_dd sum = vri_dd_of(1);
        for (double term = 1; term > 1e-19 * sum.hi && k < MAX_TERMS; k++) {
            term *= x / (a + k);
            sum = vri_dd_add(sum, vri_dd_of(term));
        }
        const double lower = k < MAX_TERMS ? fmin(front * sum.hi, 1) : NAN;
        return (vri_tails){lower, 1 - lower};
    }
    fraction f = {x - a + 1, x - a + 1, 0};
    while (k < MAX_TERMS && extend(&f, k * (a - k), x - a + (2.0 * k + 1)))
        k++;
    const double upper = k < MAX_TERMS ? a * front / f.value : NAN;
    return (vri_tails){1 - upper, upper};
}

/* DiDonato and Morris (1992), "Significant digit computation of the incomplete beta function
 * ratios", equation 40. It is written in lambda = a y - b x, so large a and b do not cancel. */
static double beta_fraction(double a, double b, double x, double y, double lambda)
{
    const double n = a + b, first = a * (lambda + 1) / (a + 1);
    const double front = exp(-deviance(a, n * x, lambda) - deviance(b, n * y, -lambda)) *
                         sqrt(a / n * b / (2 * M_PI)) * stirling_ratio(n) /
                         (stirling_ratio(a) * stirling_ratio(b)); /* x^a y^b / B(a, b) */
    fraction f = {first, first, 0};
    for (int k = 1; k < MAX_TERMS; k++) {
        const double s = a + (2.0 * k - 1), w = k * (b - k) * x / s;
        if (!extend(&f, (a + (k - 1)) * (n + (k - 1)) * x * w / s,
                    k + w + (a + k) * (lambda + 1 + k * (1 + y)) / (s + 2)))
            return fmin(front / f.value, 1);
    }
    return NAN;
}

vri_tails vri_incomplete_beta(double a, double b, vri_dd u, vri_dd v)
{
    const vri_dd total = vri_dd_add(u, v), x = vri_dd_div(u, total), y = vri_dd_div(v, total);
    if (x.hi <= 0 || y.hi <= 0)
        return (vri_tails){x.hi > 0, x.hi <= 0};
    const double lambda = vri_dd_sub(vri_dd_scale(y, a), vri_dd_scale(x, b)).hi;
    if (lambda > x.hi - y.hi) { /* x < (a + 1) / (a + b + 2), where the fraction converges fast */
        const double lower = beta_fraction(a, b, x.hi, y.hi, lambda);
        return (vri_tails){lower, 1 - lower};
    }
    const double upper = beta_fraction(b, a, y.hi, x.hi, -lambda);
    return (vri_tails){1 - upper, upper};
}
