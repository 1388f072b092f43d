/* Quantiles as the roots of log(tail(x) / p): bracketing and a root finder for a continuous
 * distribution, and bisection for a discrete one. */
#include "probability/inversion.h"

#include <float.h>

#include "kernel/optimise/search.h"

typedef struct tail_equation {
    vri_tail_function tail;
    const double *parameters;
    double p;
    vri_side side;
} tail_equation;

/* The equation is put in terms of the smaller tail, which is the one that has its digits. */
static tail_equation equation_for(vri_tail_function tail, const double *parameters, double p,
                                  vri_side side)
{
    const bool is_larger_tail = p > 0.5;

    return (tail_equation){
        .tail = tail,
        .parameters = parameters,
        .p = is_larger_tail ? 1 - p : p,
        .side = is_larger_tail ? vri_other_side(side) : side,
    };
}

/* log(tail / p), signed so that it rises with x. On the log scale a tail is nearly straight, which
 * suits interpolation. */
static double log_excess(double x, void *user)
{
    const tail_equation *equation = user;
    const vri_tail tail = equation->tail(x, equation->parameters);
    const vri_scaled size = vri_tail_on(tail, equation->side);
    const double value = vri_scaled_value(size);

    /* The log of a ratio is more accurate than a difference of logs, until a part underflows. */
    const bool is_in_range = fmin(value, equation->p) > DBL_MIN;
    const double excess =
        is_in_range ? log(value / equation->p) : vri_scaled_log(size) - log(equation->p);

    return equation->side == VRI_LOWER ? excess : -excess;
}

static double positive_and_finite(double x)
{
    return fmin(fmax(x, DBL_MIN), DBL_MAX);
}

double vri_positive_quantile(vri_tail_function tail, const double *parameters, double p,
                             vri_side side, double guess)
{
    enum { MOST_STEPS = 100 }; /* enough to cross all the doubles */
    const double first_log_step = 0.1;
    const double longest_log_step = 20;

    if (!(p >= 0 && p <= 1))
        return NAN;

    tail_equation equation = equation_for(tail, parameters, p, side);
    if (equation.p == 0)
        return equation.side == VRI_LOWER ? 0 : INFINITY;

    /* Steps that double on the log scale go outward from the guess, until one crosses the root. */
    double x = positive_and_finite(guess);
    const bool starts_too_high = log_excess(x, &equation) > 0;

    for (int step = 0; step < MOST_STEPS; step++) {
        const double log_step = fmin(ldexp(first_log_step, step), longest_log_step);
        const double next = positive_and_finite(x * exp(starts_too_high ? -log_step : log_step));

        const double excess = log_excess(next, &equation);
        if (isnan(excess))
            return NAN;

        const bool is_too_high = excess > 0;
        if (is_too_high != starts_too_high)
            return vri_find_root(log_excess, &equation, x, next);
        x = next;
    }
    return starts_too_high ? 0 : INFINITY;
}

double vri_whole_quantile(vri_tail_function tail, const double *parameters, double p, vri_side side,
                          double most)
{
    const double largest_exact_whole = 0x1p53;
    const double tail_error = 1e-14; /* relative */

    if (!(p >= 0 && p <= 1))
        return NAN;

    tail_equation equation = equation_for(tail, parameters, p, side);
    if (equation.p == 0)
        return equation.side == VRI_LOWER ? 0 : most;

    /* A p that is some x's own tail, but for rounding, must give that x. One near 1 was rounded
     * before it was turned into the smaller tail. */
    const double rounding_of_p = p > 0.5 ? log1p(DBL_EPSILON / 4 / equation.p) : 0;
    const double slack = tail_error + rounding_of_p;

    double too_low = -1;
    double high_enough = fmin(most, largest_exact_whole);
    while (high_enough - too_low > 1) {
        /* The search grows fourfold from 0 until it passes the quantile, and then bisects. */
        const double middle = floor(too_low + (high_enough - too_low) / 2);
        const double x = fmin(middle, 4 * too_low + 12);

        if (log_excess(x, &equation) >= -slack)
            high_enough = x;
        else
            too_low = x;
    }
    return high_enough;
}
