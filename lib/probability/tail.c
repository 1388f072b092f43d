/* Arithmetic on probabilities that are kept as a factor and a double-double exponent. */
#include "probability/tail.h"

static vri_dd times_power_of_two(vri_dd x, int power)
{
    return (vri_dd){.hi = ldexp(x.hi, power), .lo = ldexp(x.lo, power)};
}

/* Powers of two come out first, and leave a ratio within sqrt(2) of 1. Then
 *
 *     log(x / y) = 2 atanh(v) = 2 v (1 + v^2 / 3 + v^4 / 5 + ...),   v = (x - y) / (x + y),
 *
 * where |v| < 0.18, so only the first term needs double-double (Abramowitz and Stegun 4.1.27). */
vri_dd vri_log_ratio(vri_dd x, vri_dd y)
{
    enum { LAST_DIVISOR = 25 };
    const vri_dd log_two = {.hi = M_LN2, .lo = 2.3190468138462996e-17};

    int x_power;
    int y_power;
    const double ratio = frexp(x.hi, &x_power) / frexp(y.hi, &y_power);
    if (ratio > M_SQRT2)
        x_power++;
    else if (ratio < M_SQRT1_2)
        x_power--;

    x = times_power_of_two(x, -x_power);
    y = times_power_of_two(y, -y_power);
    const vri_dd v = vri_dd_div(vri_dd_sub(x, y), vri_dd_add(x, y));

    const double v_squared = v.hi * v.hi;
    double later_terms = 0;
    for (int k = LAST_DIVISOR; k >= 3; k -= 2)
        later_terms = (later_terms + 1.0 / k) * v_squared;

    const vri_dd log_of_powers = vri_dd_scale(log_two, x_power - y_power);
    const vri_dd log_of_rest = vri_fast_two_sum(2 * v.hi, 2 * (v.lo + v.hi * later_terms));
    return vri_dd_add(log_of_powers, log_of_rest);
}

double vri_scaled_value(vri_scaled x)
{
    /* The exponential comes in two halves, so that nothing underflows before the factor is in. */
    const double root = exp(x.exponent.hi / 2);
    if (root == 0 || isinf(root))
        return root;

    return root * x.factor * (1 + x.exponent.lo) * root;
}

double vri_scaled_log(vri_scaled x)
{
    return x.exponent.hi + log(x.factor);
}

vri_scaled vri_scaled_over(vri_scaled x, double divisor)
{
    if (isfinite(x.exponent.hi))
        x.exponent = vri_dd_add(x.exponent, vri_log_ratio(vri_dd_of(1), vri_dd_of(divisor)));

    return x;
}

vri_scaled vri_tail_on(vri_tail tail, vri_side side)
{
    if (tail.side == side)
        return tail.size;

    const bool is_all_in_exponent = tail.size.factor == 1;
    if (is_all_in_exponent)
        return vri_scaled_of(fabs(expm1(tail.size.exponent.hi)));

    return vri_scaled_of(1 - vri_scaled_value(tail.size));
}

double vri_tail_log(vri_tail tail, vri_side side)
{
    /* The log of a probability near 1 has its digits in the other tail. Adding 0 makes -0 into 0.
     */
    const double other = vri_scaled_value(vri_tail_on(tail, vri_other_side(side)));
    if (other < 0.5)
        return log1p(-other) + 0.0;

    return vri_scaled_log(vri_tail_on(tail, side));
}

vri_tails vri_tails_of(vri_tail tail)
{
    return (vri_tails){
        .lower = vri_scaled_value(vri_tail_on(tail, VRI_LOWER)),
        .upper = vri_scaled_value(vri_tail_on(tail, VRI_UPPER)),
    };
}
