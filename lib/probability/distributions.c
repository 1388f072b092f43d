#include "probability/distributions.h"

#include <float.h>
#include <stdbool.h>

#include "kernel/search.h"

static const vri_tails undefined = {NAN, NAN};

vri_tails vri_normal_tails(double z)
{
    /* Far out, the rounding of z / sqrt(2) is magnified z^2 times; a first-order term undoes it. */
    const vri_dd root_half = {M_SQRT1_2, -4.833646656726457e-17};
    const vri_dd x = vri_dd_scale(root_half, fmin(fabs(z), 40));
    const double small = fmax(erfc(x.hi) - x.lo * M_2_SQRTPI * exp(-x.hi * x.hi), 0) / 2;
    return isnan(z) ? undefined
           : z < 0  ? (vri_tails){small, 1 - small}
                    : (vri_tails){1 - small, small};
}

vri_tails vri_t_tails(double t, double df)
{
    if (isnan(t) || !(df > 0))
        return undefined;
    if (df > 1e22)
        return vri_normal_tails(t);
    const double size = fabs(t), a = df / 2;
    double small;
    if (size > 1e100) /* t^2 would overflow, and the tail is a pure power of t */
        small = vri_t_tails(1e100, df).upper * pow(1e100 / size, df);
    else
        small = vri_incomplete_beta(a, 0.5, vri_dd_of(df), vri_two_product(t, t)).lower / 2;
    return t < 0 ? (vri_tails){small, 1 - small} : (vri_tails){1 - small, small};
}

vri_tails vri_chisq_tails(double x, double df)
{
    return isnan(x) || !(df > 0) || isinf(df) ? undefined : vri_incomplete_gamma(df / 2, x / 2);
}

vri_tails vri_f_tails(double f, double df1, double df2)
{
    if (isnan(f) || !(df1 > 0 && df2 > 0) || isinf(df1 + df2))
        return undefined;
    if (f <= 0 || isinf(f))
        return (vri_tails){f > 0, f <= 0};
    const double scale = f > 1 ? 0x1p-64 : 1; /* exact, and keeps df1 f finite */
    return vri_incomplete_beta(df1 / 2, df2 / 2, vri_two_product(df1, f * scale),
                               vri_dd_of(df2 * scale));
}

typedef struct inversion {
    vri_tails (*tails)(double x, double df1, double df2);
    double df1, df2, p;
    vri_side side;
} inversion;

/* Rises with x. On the log scale a tail is nearly straight, which suits interpolation. */
static double excess(double x, void *user)
{
    const inversion *q = user;
    const vri_tails tails = q->tails(x, q->df1, q->df2);
    return q->side == VRI_LOWER ? log(tails.lower / q->p) : -log(tails.upper / q->p);
}

/* The positive quantile, bracketed by steps outward from a guess that grow without limit. */
static double invert(inversion q, double guess)
{
    if (!(q.p >= 0 && q.p <= 1))
        return NAN;
    if (q.p > 0.5)
        q.p = 1 - q.p, q.side = q.side == VRI_LOWER ? VRI_UPPER : VRI_LOWER;
    if (q.p == 0)
        return q.side == VRI_LOWER ? 0 : INFINITY;

    const bool too_high = excess(guess, &q) > 0;
    for (int step = 0; step < 20; step++) {
        const double factor = exp(ldexp(too_high ? -0.1 : 0.1, step));
        const double next = fmin(fmax(guess * factor, DBL_MIN), DBL_MAX), gap = excess(next, &q);
        if (isnan(gap))
            return NAN;
        if ((gap > 0) != too_high)
            return vri_find_root(excess, &q, guess, next);
        guess = next;
    }
    return too_high ? 0 : INFINITY;
}

double vri_normal_quantile(double p, vri_side side)
{
    if (!(p > 0 && p < 1))
        return p == 0 || p == 1 ? ((p == 1) == (side == VRI_LOWER) ? INFINITY : -INFINITY) : NAN;
    /* Abramowitz and Stegun 26.2.22 gives 2 digits, and each of Halley's steps triples them. */
    const double small = fmin(p, 1 - p), t = sqrt(-2 * log(small));
    double z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t));
    for (int step = 0; step < 4; step++) {
        const double gap = small > 0.25 ? (0.5 - small) - erf(z * M_SQRT1_2) / 2
                                        : vri_normal_tails(z).upper - small;
        const double root_density = exp(-z * z / 4);
        const double newton = gap / root_density / root_density * sqrt(2 * M_PI);
        z += newton / (1 - z * newton / 2);
    }
    return p == 0.5 ? 0 : (p > 0.5) == (side == VRI_LOWER) ? z : -z;
}

static vri_tails t_tails(double t, double df, double unused)
{
    (void)unused;
    return vri_t_tails(t, df);
}

static vri_tails chisq_tails(double x, double df, double unused)
{
    (void)unused;
    return vri_chisq_tails(x, df);
}

double vri_t_quantile(double p, double df, vri_side side)
{
    const double z = vri_normal_quantile(p, side);
    if (!(df > 0) || !isfinite(z) || z == 0)
        return df > 0 ? z : NAN;
    const double guess = fabs(z) * (1 + (z * z + 1) / (4 * df));
    return copysign(invert((inversion){t_tails, df, 0, fmin(p, 1 - p), VRI_UPPER}, guess), z);
}

double vri_chisq_quantile(double p, double df, vri_side side)
{
    return df > 0 ? invert((inversion){chisq_tails, df, 0, p, side}, df) : NAN;
}

double vri_f_quantile(double p, double df1, double df2, vri_side side)
{
    return df1 > 0 && df2 > 0 ? invert((inversion){vri_f_tails, df1, df2, p, side}, 1) : NAN;
}
