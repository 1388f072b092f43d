/* The quantiles of the normal, t, chi-square, F and beta distributions.
 *
 * The first two, which every confidence interval needs, refine an approximation from Abramowitz and
 * Stegun (1964) by Halley's method. For a root of g that takes the step
 *
 *     newton / (1 + newton g'' / (2 g')),   where newton = -g / g',
 *
 * and triples the number of right digits. The others search their tails (inversion.h). */
#include "probability/distributions.h"

/* The z >= 0 whose upper tail is p, for p up to 1/2. */
static double normal_upper_quantile(double p)
{
    enum { HALLEY_STEPS = 4 };

    /* Formula 26.2.22 gives two digits. */
    const double t = sqrt(-2 * log(p));
    double z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t));

    for (int step = 0; step < HALLEY_STEPS; step++) {
        /* Near the centre, the digits of z are in the tail's distance from 1/2. */
        const bool is_central = p > 0.25;
        const double excess =
            is_central ? (0.5 - p) - erf(z * M_SQRT1_2) / 2 : vri_normal_tails(z).upper - p;

        /* The density divides in two halves, since it may underflow. Here g'' / g' is -z. */
        const double root_density = exp(-z * z / 4);
        const double newton = excess / root_density / root_density * sqrt(2 * M_PI);
        z += newton / (1 - z * newton / 2);
    }
    return z;
}

double vri_normal_quantile(double p, vri_side side)
{
    if (!(p >= 0 && p <= 1))
        return NAN;
    if (p == 0.5)
        return 0;

    const double smaller_tail = fmin(p, 1 - p);
    const double size = smaller_tail == 0 ? INFINITY : normal_upper_quantile(smaller_tail);

    const bool is_positive = (p > 0.5) == (side == VRI_LOWER);
    return is_positive ? size : -size;
}

/* Halley's method on log(upper tail / p) against log t. NaN unless it settles quickly. */
static double refine_t_quantile(double t, double p, double df)
{
    enum { MOST_STEPS = 6 };
    const double least_t = 1e-50;
    const double most_t = 1e50;
    const double last_step = 1e-6; /* the error after it is of the order of its cube */

    for (int step = 0; step < MOST_STEPS && t > least_t && t < most_t; step++) {
        const double tail = vri_t_tails(t, df).upper;
        const double slope = vri_scaled_value(vri_t_times_density(t, df)) / tail; /* -g' */
        const double bend = 1 + slope - (df + 1) * t * t / (df + t * t);          /* g'' / g' */

        const double newton = log(tail / p) / slope;
        t += t * expm1(newton / (1 + newton * bend / 2));
        if (fabs(newton) < last_step)
            return t;
    }
    return NAN;
}

/* The t > 0 whose upper tail is p, where z is the normal's. It starts from Fisher's expansion,
 * formula 26.7.5: t = z (1 + g1 / df + g2 / df^2 + g3 / df^3 + ...). */
static double t_upper_quantile(double p, double df, double z)
{
    const double least_p_to_refine = 1e-290; /* the tail and density must not underflow */

    const double s = z * z;
    const double g1 = (s + 1) / 4;
    const double g2 = (3 + s * (16 + 5 * s)) / 96;
    const double g3 = (-15 + s * (17 + s * (19 + 3 * s))) / 384;
    const double first_order = z * (1 + g1 / df);

    if (df >= 1 && p > least_p_to_refine) {
        const double third_order = first_order + z * (g2 + g3 / df) / (df * df);
        const double t = refine_t_quantile(third_order, p, df);
        if (!isnan(t))
            return t;
    }
    return vri_positive_quantile(vri_t_tail, &df, p, VRI_UPPER, first_order);
}

double vri_t_quantile(double p, double df, vri_side side)
{
    if (!(df > 0))
        return NAN;

    const double z = vri_normal_quantile(p, side);
    if (df > VRI_EFFECTIVELY_INFINITE_DF || !isfinite(z) || z == 0)
        return z;

    return copysign(t_upper_quantile(fmin(p, 1 - p), df, fabs(z)), z);
}

double vri_chisq_quantile(double p, double df, vri_side side)
{
    if (!(df > 0))
        return NAN;

    const double mean = df;
    return vri_positive_quantile(vri_chisq_tail, &df, p, side, mean);
}

double vri_f_quantile(double p, double df1, double df2, vri_side side)
{
    if (!(df1 > 0 && df2 > 0))
        return NAN;

    const double df[] = {df1, df2};
    return vri_positive_quantile(vri_f_tail, df, p, side, 1);
}

/* The search is for the distance from the nearer of 0 and 1, since that has the digits. */
double vri_beta_quantile(double p, double a, double b, vri_side side)
{
    const double shapes[] = {a, b};
    const vri_tails at_half = vri_tails_of(vri_unit_beta_tail(0.5, shapes));
    if (isnan(at_half.lower))
        return NAN;

    if (p == 0 || p == 1) {
        const bool is_upper_end = (p == 1) == (side == VRI_LOWER);
        return is_upper_end ? 1 : 0;
    }

    const bool is_nearer_zero = side == VRI_LOWER ? p <= at_half.lower : p >= at_half.upper;
    if (is_nearer_zero)
        return vri_positive_quantile(vri_unit_beta_tail, shapes, p, side, a / (a + b));

    /* 1 - X has the shapes the other way round. */
    const double mirrored[] = {b, a};
    const vri_side other_side = vri_other_side(side);
    return 1 - vri_positive_quantile(vri_unit_beta_tail, mirrored, p, other_side, b / (a + b));
}
