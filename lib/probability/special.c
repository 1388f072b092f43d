#include "probability/special.h"

#include <float.h>

enum { MAX_TERMS = 5000000 }; /* enough for shapes of 1e17 */

/* Below this shape, a tail on the near side of the mean can be too close to 1 to subtract. */
static const double tiny_shape = 0.1;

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

/* log(Gamma(b + a) / Gamma(b)), keeping its digits as a goes to 0: the recurrence, and then
 * Stirling's series differenced term by term. */
static double log_gamma_rise(double b, double a)
{
    static const double stirling[] = {1.0 / 12,    -1.0 / 360, 1.0 / 1260,
                                      -1.0 / 1680, 1.0 / 1188, -691.0 / 360360};
    double sum = 0;
    while (b < 15)
        sum -= log1p(a / b++);
    const double growth = log1p(a / b);
    for (int k = 0; k < 6; k++)
        sum += stirling[k] * pow(b, -2 * k - 1) * expm1((-2 * k - 1) * growth);
    return sum + a * log(b + a) + ((b - 0.5) * growth - a);
}

/* a log(m / a) + a - m: Loader (2000), "Fast and accurate computation of binomial probabilities".
 */
static vri_dd minus_deviance(double a, vri_dd m)
{
    m.hi = fmax(m.hi, DBL_TRUE_MIN);
    return vri_dd_add(vri_dd_scale(vri_log_ratio(m, vri_dd_of(a)), a), vri_dd_sub(vri_dd_of(a), m));
}

vri_scaled vri_gamma_term(double a, vri_dd x)
{
    return (vri_scaled){sqrt(a / (2 * M_PI)) / stirling_ratio(a), minus_deviance(a, x)};
}

vri_scaled vri_beta_term(double a, double b, vri_dd u, vri_dd v)
{
    const vri_dd n = vri_two_sum(a, b), total = vri_dd_add(u, v);
    return (vri_scaled){sqrt(a / n.hi * b / (2 * M_PI)) *
                            (stirling_ratio(n.hi) / stirling_ratio(a)) / stirling_ratio(b),
                        vri_dd_add(minus_deviance(a, vri_dd_mul(n, vri_dd_div(u, total))),
                                   minus_deviance(b, vri_dd_mul(n, vri_dd_div(v, total))))};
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

/* DiDonato and Morris (1992), "Significant digit computation of the incomplete beta function
 * ratios", equation 40, for the lower tail over its term. It is written in lambda = a y - b x, so
 * large shapes do not cancel. With x = 0 and bx given, it is the limit: the gamma's lower tail. */
static double lower_fraction(double a, double x, double y, double bx, double lambda)
{
    const double first = a * (lambda + 1) / (a + 1);
    fraction f = {first, first, 0};
    for (int k = 1; k < MAX_TERMS; k++) {
        const double s = a + (2.0 * k - 1), w = k * (bx - k * x) / s, shape = a + (k - 1);
        if (!extend(&f, shape * (shape * x + bx) * w / s,
                    k + w + (a + k) * (lambda + 1 + k * (1 + y)) / (s + 2)))
            return f.value;
    }
    return NAN;
}

/* Legendre's, for the gamma's upper tail: Abramowitz and Stegun 6.5.31. */
static double upper_fraction(double a, double excess)
{
    fraction f = {excess + 1, excess + 1, 0};
    for (int k = 1; k < MAX_TERMS; k++)
        if (excess > 1e100 || !extend(&f, k * (a - k), excess + (2.0 * k + 1)))
            return f.value;
    return NAN;
}

/* A lower tail as its log, from the power series (Abramowitz and Stegun 6.5.29 and 26.5.4) with
 * every part of order a. x = 0 again gives the gamma. */
static vri_tail tiny_shape_tail(double a, double x, double bx, double log_front)
{
    double sum = 0, term = 1;
    for (int k = 1; fabs(term) > 1e-18; k++) {
        term *= x - bx / k;
        sum += term / (a + k);
    }
    return (vri_tail){VRI_LOWER, {1, {log_front - log_gamma_rise(1, a) + log1p(a * sum), 0}}};
}

vri_tail vri_gamma_tail(double a, vri_dd x)
{
    if (isnan(x.hi))
        return vri_tail_of(VRI_LOWER, NAN);
    if (x.hi <= 0 || isinf(x.hi))
        return vri_tail_of(VRI_LOWER, x.hi > 0);
    const double lambda = vri_dd_sub(vri_dd_of(a), x).hi;
    if (a < tiny_shape && lambda > -0.5)
        return tiny_shape_tail(a, 0, x.hi, a * log(x.hi));
    vri_tail tail = {lambda > -0.5 ? VRI_LOWER : VRI_UPPER, vri_gamma_term(a, x)};
    tail.size.factor /=
        lambda > -0.5 ? lower_fraction(a, 0, 1, x.hi, lambda) : upper_fraction(a, -lambda);
    return tail;
}

static vri_scaled beta_lower(double a, double b, vri_dd x, vri_dd y, double lambda)
{
    if (a < tiny_shape)
        return tiny_shape_tail(a, x.hi, b * x.hi, a * log(x.hi) + log_gamma_rise(b, a)).size;
    vri_scaled size = vri_beta_term(a, b, x, y);
    size.factor /= lower_fraction(a, x.hi, y.hi, b * x.hi, lambda);
    return size;
}

vri_tail vri_beta_tail(double a, double b, vri_dd u, vri_dd v)
{
    const vri_dd total = vri_dd_add(u, v), x = vri_dd_div(u, total), y = vri_dd_div(v, total);
    if (isnan(x.hi + a + b))
        return vri_tail_of(VRI_LOWER, NAN);
    if (x.hi <= 0 || y.hi <= 0)
        return vri_tail_of(VRI_LOWER, x.hi > 0);
    const double lambda = vri_dd_sub(vri_dd_scale(y, a), vri_dd_scale(x, b)).hi;
    /* Below (a + 1) / (a + b + 2) the fraction converges fast. */
    return lambda > x.hi - y.hi ? (vri_tail){VRI_LOWER, beta_lower(a, b, x, y, lambda)}
                                : (vri_tail){VRI_UPPER, beta_lower(b, a, y, x, -lambda)};
}
