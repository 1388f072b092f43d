#include "probability/tail.h"

#include <float.h>

#include "kernel/optimise/search.h"

/* Powers of two come out first, and leave 2 atanh(v) for a v below 0.18. */
vri_dd vri_log_ratio(vri_dd x, vri_dd y)
{
    const vri_dd log_two = {M_LN2, 2.3190468138462996e-17};
    int x_power, y_power;
    const double ratio = frexp(x.hi, &x_power) / frexp(y.hi, &y_power);
    x_power += (ratio > M_SQRT2) - (ratio < M_SQRT1_2);
    x = (vri_dd){ldexp(x.hi, -x_power), ldexp(x.lo, -x_power)};
    y = (vri_dd){ldexp(y.hi, -y_power), ldexp(y.lo, -y_power)};
    const vri_dd v = vri_dd_div(vri_dd_sub(x, y), vri_dd_add(x, y));
    const double square = v.hi * v.hi;
    double series = 0;
    for (int k = 25; k >= 3; k -= 2)
        series = (series + 1.0 / k) * square;
    return vri_dd_add(vri_dd_scale(log_two, x_power - y_power),
                      vri_fast_two_sum(2 * v.hi, 2 * (v.lo + v.hi * series)));
}

double vri_scaled_value(vri_scaled x)
{
    /* In halves, so that nothing underflows before the factor comes in. */
    const double root = exp(x.exponent.hi / 2);
    return root == 0 || isinf(root) ? root : root * x.factor * (1 + x.exponent.lo) * root;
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
    return vri_scaled_of(tail.size.factor == 1 ? fabs(expm1(tail.size.exponent.hi))
                                               : 1 - vri_scaled_value(tail.size));
}

double vri_tail_log(vri_tail tail, vri_side side)
{
    const double other = vri_scaled_value(vri_tail_on(tail, vri_other_side(side)));
    return other < 0.5 ? log1p(-other) + 0.0 : vri_scaled_log(vri_tail_on(tail, side));
}

vri_tails vri_tails_of(vri_tail tail)
{
    return (vri_tails){vri_scaled_value(vri_tail_on(tail, VRI_LOWER)),
                       vri_scaled_value(vri_tail_on(tail, VRI_UPPER))};
}

typedef struct inversion {
    vri_tail_function tail;
    const double *parameters;
    double p;
    vri_side side;
} inversion;

static inversion on_smaller_side(inversion q)
{
    if (q.p > 0.5)
        q.p = 1 - q.p, q.side = vri_other_side(q.side);
    return q;
}

/* Rises with x. On the log scale a tail is nearly straight, which suits interpolation. */
static double excess(double x, void *user)
{
    const inversion *q = user;
    const vri_scaled size = vri_tail_on(q->tail(x, q->parameters), q->side);
    const double value = vri_scaled_value(size);
    const double gap =
        fmin(value, q->p) > DBL_MIN ? log(value / q->p) : vri_scaled_log(size) - log(q->p);
    return q->side == VRI_LOWER ? gap : -gap;
}

/* Brackets it by steps outward from the guess that grow without limit. */
double vri_positive_quantile(vri_tail_function tail, const double *parameters, double p,
                             vri_side side, double guess)
{
    if (!(p >= 0 && p <= 1))
        return NAN;
    inversion q = on_smaller_side((inversion){tail, parameters, p, side});
    if (q.p == 0)
        return q.side == VRI_LOWER ? 0 : INFINITY;

    guess = fmin(fmax(guess, DBL_MIN), DBL_MAX);
    const bool too_high = excess(guess, &q) > 0;
    for (int step = 0; step < 100; step++) {
        const double factor = exp(fmin(ldexp(0.1, step), 20) * (too_high ? -1 : 1));
        const double next = fmin(fmax(guess * factor, DBL_MIN), DBL_MAX), gap = excess(next, &q);
        if (isnan(gap))
            return NAN;
        if ((gap > 0) != too_high)
            return vri_find_root(excess, &q, guess, next);
        guess = next;
    }
    return too_high ? 0 : INFINITY;
}

double vri_whole_quantile(vri_tail_function tail, const double *parameters, double p, vri_side side,
                          double most)
{
    if (!(p >= 0 && p <= 1))
        return NAN;
    inversion q = on_smaller_side((inversion){tail, parameters, p, side});
    if (q.p == 0)
        return q.side == VRI_LOWER ? 0 : most;

    /* A p that is some x's own tail, but for rounding, must give that x. */
    const double slack = 1e-14 + (p > 0.5 ? log1p(DBL_EPSILON / 4 / q.p) : 0);
    double fails = -1, holds = fmin(most, 0x1p53);
    while (holds - fails > 1) {
        const double x = fmin(floor(fails + (holds - fails) / 2), 4 * fails + 12);
        if (excess(x, &q) >= -slack)
            holds = x;
        else
            fails = x;
    }
    return holds;
}
