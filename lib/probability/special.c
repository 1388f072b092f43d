/* The gamma function, and the leading terms of the gamma and beta distributions.
 *
 * For large shapes the logs of a power and of a gamma function nearly cancel. The saddle-point
 * form cancels them on paper: Loader (2000), "Fast and accurate computation of binomial
 * probabilities". It rests on Stirling's series (Abramowitz and Stegun 6.1.41),
 *
 *     log Gamma(a + 1) = log(sqrt(2 pi a) (a / e)^a) + 1 / (12 a) - 1 / (360 a^3) + ... */
#include "probability/special.h"

#include <float.h>

/* From this argument up, that many terms of Stirling's series give full precision. */
enum { STIRLING_FROM = 15, STIRLING_TERMS = 6 };

double vri_log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* Gamma(a + 1) over Stirling's approximation to it, sqrt(2 pi a) (a / e)^a. */
static double stirling_ratio(double a)
{
    if (a < STIRLING_FROM)
        return tgamma(a + 1) * exp(a) / (pow(a, a) * sqrt(2 * M_PI * a));

    const double s = 1 / (a * a);
    const double last_terms = 1.0 / 1680 - s * (1.0 / 1188 - s * 691 / 360360);
    const double series = 1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * last_terms));
    return exp(series / a);
}

double vri_log_rising_factorial(double b, double a)
{
    static const double stirling_coefficients[STIRLING_TERMS] = {
        1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360,
    };

    /* Gamma(b + 1) = b Gamma(b) moves b up to where the series serves. */
    double sum = 0;
    while (b < STIRLING_FROM) {
        sum -= log1p(a / b);
        b++;
    }

    /* The series at b + a less that at b, term by term: (b + a)^m - b^m = b^m expm1(m growth). */
    const double growth = log1p(a / b);
    for (int k = 0; k < STIRLING_TERMS; k++) {
        const int power = -2 * k - 1;
        sum += stirling_coefficients[k] * pow(b, power) * expm1(power * growth);
    }

    return sum + a * log(b + a) + ((b - 0.5) * growth - a);
}

/* a log(mean / a) + a - mean, which is minus half the Poisson deviance of a count a. */
static vri_dd minus_half_deviance(double a, vri_dd mean)
{
    mean.hi = fmax(mean.hi, DBL_TRUE_MIN);

    const vri_dd log_part = vri_dd_scale(vri_log_ratio(mean, vri_dd_of(a)), a);
    return vri_dd_add(log_part, vri_dd_sub(vri_dd_of(a), mean));
}

/* sqrt(a / (2 pi)) exp(-D(a, x)) / S(a), where D is half the deviance and S is Stirling's ratio. */
vri_scaled vri_gamma_term(double a, vri_dd x)
{
    return (vri_scaled){
        .factor = sqrt(a / (2 * M_PI)) / stirling_ratio(a),
        .exponent = minus_half_deviance(a, x),
    };
}

/* Likewise, with n = a + b:
 *
 *     sqrt(a b / (2 pi n)) exp(-D(a, n x) - D(b, n (1 - x))) S(n) / (S(a) S(b)) */
vri_scaled vri_beta_term(double a, double b, vri_dd u, vri_dd v)
{
    const vri_dd n = vri_two_sum(a, b);
    const vri_dd total = vri_dd_add(u, v);
    const vri_dd expected_a = vri_dd_mul(n, vri_dd_div(u, total));
    const vri_dd expected_b = vri_dd_mul(n, vri_dd_div(v, total));

    const double root = sqrt(a / n.hi * b / (2 * M_PI));
    return (vri_scaled){
        .factor = root * (stirling_ratio(n.hi) / stirling_ratio(a)) / stirling_ratio(b),
        .exponent =
            vri_dd_add(minus_half_deviance(a, expected_a), minus_half_deviance(b, expected_b)),
    };
}
