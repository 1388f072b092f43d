/* Studentising: a statistic's tail, averaged over the estimate S of the SD that it is divided by.
 * Hartley (1944), "Studentization, or the elimination of the standard deviation of the parent
 * population from the random sample-distribution of statistics".
 *
 * df S^2 is chi-square. With u = log S and h = df / 2, the tail at x is the integral over u of
 *
 *     tail(x exp(u)) * 2 h^h exp(-h) / Gamma(h) * exp(-h (exp(2u) - 1 - 2u))
 *
 * where tail() is that of the statistic when the SD is known. */
#include "probability/mixture.h"

#include "kernel/optimise/peak.h"
#include "probability/distributions.h"

typedef struct studentised {
    vri_tail_function known_sd;
    const double *parameters;
    double x;
    double df;
    vri_side side;
} studentised;

vri_tail vri_smaller_tail(vri_log_tail_function log_tail, void *mixture, vri_side likely_side)
{
    const double log_of_near_one = -0.1;

    vri_side side = likely_side;
    double log_p = log_tail(mixture, side);
    if (!(log_p < log_of_near_one)) {
        side = vri_other_side(side);
        log_p = log_tail(mixture, side);
    }

    /* Rounding may carry a sum past 1. */
    return vri_tail_from_log(side, vri_dd_of(log_p > 0 ? 0 : log_p));
}

/* exp(x) - 1 - x; near 0 by Taylor's series, since the parts cancel. */
static double exp_remainder(double x)
{
    enum { LAST_POWER = 13 };
    const double series_within = 0.25;

    if (fabs(x) > series_within)
        return expm1(x) - x;

    double series = 1;
    for (int k = LAST_POWER; k > 2; k--)
        series = 1 + series * x / k;

    return series * x * x / 2;
}

/* The log of the integrand, less its constant. */
static double log_integrand(double u, void *user)
{
    const double vast_x = 1e100;
    const double largest_argument = 1e150; /* whose square is finite */
    const studentised *statistic = user;
    const double size = fabs(statistic->x);

    /* The search for the peak starts at 0. For a vast x, the origin moves to where the log of the
     * tail is still finite. */
    if (size > vast_x)
        u += log(vast_x / size);

    const double argument = copysign(fmin(size * exp(u), largest_argument), statistic->x);
    const vri_tail tail = statistic->known_sd(argument, statistic->parameters);

    return vri_tail_log(tail, statistic->side) - statistic->df / 2 * exp_remainder(2 * u);
}

static double log_studentised_tail(void *mixture, vri_side side)
{
    studentised *statistic = mixture;
    statistic->side = side;

    /* At its own shape, the gamma term has an exponent of 0. */
    const double h = statistic->df / 2;
    const double log_constant = log(2 * vri_gamma_term(h, vri_dd_of(h)).factor);

    const double peak_width = fmin(1 / sqrt(statistic->df), 1);
    return log_constant + vri_integrate_peak(log_integrand, statistic, peak_width);
}

vri_tail vri_studentised_tail(vri_tail_function known_sd, double x, const double *parameters,
                              double df)
{
    if (isnan(x) || !(df > 0))
        return vri_undefined_tail();

    const vri_tail if_sd_known = known_sd(x, parameters);
    const bool sd_makes_no_difference = df > VRI_EFFECTIVELY_INFINITE_DF || x == 0 || isinf(x);
    if (sd_makes_no_difference)
        return if_sd_known;

    studentised statistic = {.known_sd = known_sd, .parameters = parameters, .x = x, .df = df};
    return vri_smaller_tail(log_studentised_tail, &statistic, if_sd_known.side);
}
