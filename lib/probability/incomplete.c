/* The regularised incomplete gamma and beta functions, from which most tails follow.
 *
 * Each tail is its leading term (special.c) over a continued fraction: DiDonato and Morris (1992),
 * "Significant digit computation of the incomplete beta function ratios". Throughout, a and b are
 * the shapes, x is the argument, y = 1 - x, and lambda = a y - b x measures how far x lies below
 * the mean.
 *
 * The gamma function is the limit of the beta as b grows and x shrinks with their product fixed. So
 * the functions that take both x and bx serve it too, with x = 0 and its argument as bx. */
#include <float.h>

#include "probability/special.h"

enum { MOST_TERMS = 5000000 }; /* enough for shapes of 1e17 */

/* Below this shape, a tail on the near side of the mean can be too close to 1 to subtract. */
static const double tiny_shape = 0.1;

/* b0 + a1 / (b1 + a2 / (b2 + ...)), evaluated from the front: Lentz (1976). With A(k) / B(k) the
 * value after k terms, the ratios are A(k) / A(k - 1) and B(k - 1) / B(k). */
typedef struct continued_fraction {
    double value;
    double numerator_ratio;
    double denominator_ratio;
} continued_fraction;

static continued_fraction fraction_from(double b0)
{
    return (continued_fraction){.value = b0, .numerator_ratio = b0, .denominator_ratio = 0};
}

/* Returns whether the term still changed the value. */
static bool add_term(continued_fraction *fraction, double numerator, double denominator)
{
    fraction->denominator_ratio = 1 / (denominator + numerator * fraction->denominator_ratio);
    fraction->numerator_ratio = denominator + numerator / fraction->numerator_ratio;

    const double change = fraction->numerator_ratio * fraction->denominator_ratio;
    fraction->value *= change;
    return fabs(change - 1) > DBL_EPSILON;
}

/* The leading term over the lower tail: equation 40 of DiDonato and Morris. It is written in lambda
 * so that large shapes do not cancel. With s = a + 2k - 1 and w = k (b - k) x / s, term k has
 *
 *     numerator     (a + k - 1) (a + b + k - 1) x w / s
 *     denominator   k + w + (a + k) (lambda + 1 + k (1 + y)) / (s + 2) */
static double lower_fraction(double a, double x, double y, double bx, double lambda)
{
    continued_fraction fraction = fraction_from(a * (lambda + 1) / (a + 1));

    for (int k = 1; k < MOST_TERMS; k++) {
        const double s = a + (2.0 * k - 1);
        const double w = k * (bx - k * x) / s;
        const double raised_a = a + (k - 1);

        const double numerator = raised_a * (raised_a * x + bx) * w / s;
        const double denominator = k + w + (a + k) * (lambda + 1 + k * (1 + y)) / (s + 2);
        if (!add_term(&fraction, numerator, denominator))
            return fraction.value;
    }
    return NAN;
}

/* The leading term over the gamma's upper tail, where excess = x - a. It is the even part of
 * Legendre's fraction (Abramowitz and Stegun 6.5.31):
 *
 *     excess + 1 + 1 (a - 1) / (excess + 3 + 2 (a - 2) / (excess + 5 + ...)) */
static double gamma_upper_fraction(double a, double excess)
{
    const double first_term_suffices = 1e100;
    continued_fraction fraction = fraction_from(excess + 1);
    if (excess > first_term_suffices)
        return fraction.value;

    for (int k = 1; k < MOST_TERMS; k++)
        if (!add_term(&fraction, k * (a - k), excess + (2.0 * k + 1)))
            return fraction.value;

    return NAN;
}

/* The lower tail for a tiny a, by the power series (Abramowitz and Stegun 6.5.29 and 26.5.4):
 *
 *     front / Gamma(1 + a) * (1 + a sum of (1 - b) ... (k - b) x^k / (k! (a + k)), k from 1)
 *
 * where front = x^a Gamma(a + b) / Gamma(b). Every part of its log is of order a, so that log
 * gives the upper tail in full, however small a is. */
static vri_tail tiny_shape_tail(double a, double x, double bx, double log_front)
{
    const double negligible = 1e-18;

    double sum = 0;
    double term = 1;
    for (int k = 1; fabs(term) > negligible; k++) {
        term *= x - bx / k;
        sum += term / (a + k);
    }

    const double log_tail = log_front - vri_log_rising_factorial(1, a) + log1p(a * sum);
    return vri_tail_from_log(VRI_LOWER, vri_dd_of(log_tail));
}

vri_tail vri_gamma_tail(double a, vri_dd x)
{
    if (isnan(x.hi))
        return vri_undefined_tail();
    if (x.hi <= 0 || isinf(x.hi))
        return vri_tail_outside(x.hi > 0);

    /* Each fraction converges fast on its own side of the mean. */
    const double lambda = vri_dd_sub(vri_dd_of(a), x).hi;
    const vri_side side = lambda > -0.5 ? VRI_LOWER : VRI_UPPER;
    if (side == VRI_LOWER && a < tiny_shape)
        return tiny_shape_tail(a, 0, x.hi, a * log(x.hi));

    vri_tail tail = {.side = side, .size = vri_gamma_term(a, x)};
    if (side == VRI_LOWER)
        tail.size.factor /= lower_fraction(a, 0, 1, x.hi, lambda);
    else
        tail.size.factor /= gamma_upper_fraction(a, -lambda);

    return tail;
}

static vri_scaled beta_lower_tail(double a, double b, vri_dd x, vri_dd y, double lambda)
{
    if (a < tiny_shape) {
        const double log_front = a * log(x.hi) + vri_log_rising_factorial(b, a);
        return tiny_shape_tail(a, x.hi, b * x.hi, log_front).size;
    }

    vri_scaled size = vri_beta_term(a, b, x, y);
    size.factor /= lower_fraction(a, x.hi, y.hi, b * x.hi, lambda);
    return size;
}

vri_tail vri_beta_tail(double a, double b, vri_dd u, vri_dd v)
{
    const vri_dd total = vri_dd_add(u, v);
    const vri_dd x = vri_dd_div(u, total);
    const vri_dd y = vri_dd_div(v, total);

    if (isnan(x.hi + a + b))
        return vri_undefined_tail();
    if (x.hi <= 0 || y.hi <= 0)
        return vri_tail_outside(x.hi > 0);

    /* The fraction converges fast for x below (a + 1) / (a + b + 2), which is this condition.
     * Above it, the upper tail is I_y(b, a). */
    const double lambda = vri_dd_sub(vri_dd_scale(y, a), vri_dd_scale(x, b)).hi;
    if (lambda > x.hi - y.hi)
        return (vri_tail){.side = VRI_LOWER, .size = beta_lower_tail(a, b, x, y, lambda)};

    return (vri_tail){.side = VRI_UPPER, .size = beta_lower_tail(b, a, y, x, -lambda)};
}
