/* The nine definitions of Hyndman and Fan (1996), "Sample quantiles in statistical packages".
 *
 * Each puts the quantile of probability p at a place h among the order statistics x(1) to x(n).
 * With j the whole part of h, it is (1 - g) x(j) + g x(j + 1). For types 4 to 9, g is the fraction
 * h - j. Types 1 to 3 are step functions, in which g is 1 unless h is whole. */
#include "kernel/quantile_position.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* Types. The first is the inverse of the sample's distribution function. */
enum {
    AVERAGED_AT_STEPS = 2,
    NEAREST_EVEN = 3,
    FIRST_CONTINUOUS = 4,
};

/* The continuous types give x(k) the probability (k - alpha) / (n + 1 - alpha - beta). */
static const struct {
    double alpha;
    double beta;
} plotting_positions[] = {
    [4] = {.alpha = 0, .beta = 1},
    [5] = {.alpha = 0.5, .beta = 0.5},
    [6] = {.alpha = 0, .beta = 0},
    [7] = {.alpha = 1, .beta = 1},
    [8] = {.alpha = 1.0 / 3, .beta = 1.0 / 3},
    [9] = {.alpha = 0.375, .beta = 0.375},
};

/* h. */
static double place_of(double p, double n, int type)
{
    if (type == NEAREST_EVEN)
        return n * p - 0.5;
    if (type < FIRST_CONTINUOUS)
        return n * p;

    const double alpha = plotting_positions[type].alpha;
    const double beta = plotting_positions[type].beta;
    return alpha + p * (n + 1 - alpha - beta);
}

/* 100 x 0.07 is meant to be 7, though it rounds to a little more. */
static double snap_to_whole(double place, int type)
{
    /* Where a half was subtracted, the product that was rounded was larger than the place. */
    const double size = fabs(place) + (type == NEAREST_EVEN ? 1 : 0);
    const double nearest = round(place);

    return fabs(place - nearest) <= 2 * DBL_EPSILON * size ? nearest : place;
}

/* g, given j and h - j. */
static double share_of_next(double whole, double fraction, int type)
{
    if (type >= FIRST_CONTINUOUS)
        return fraction;
    if (fraction > 0)
        return 1;
    if (type == AVERAGED_AT_STEPS)
        return 0.5;

    const bool goes_on_to_even = type == NEAREST_EVEN && fmod(whole, 2) != 0;
    return goes_on_to_even ? 1 : 0;
}

/* The rank of x(j), or of the nearest order statistic that exists. */
static double rank_of(double j, double n)
{
    return fmin(fmax(j, 1), n) - 1;
}

vri_quantile_position vri_quantile_position_of(double p, double n, int type)
{
    const double place = snap_to_whole(place_of(p, n, type), type);
    double whole = floor(place);
    double share = share_of_next(whole, place - whole, type);

    if (share == 1) {
        whole++;
        share = 0;
    }

    return (vri_quantile_position){
        .rank = rank_of(whole, n),
        .next_rank = rank_of(share > 0 ? whole + 1 : whole, n),
        .share = share,
    };
}

double vri_between_values(double a, double b, double share)
{
    if (a == b)
        return a;
    if (isfinite(b - a))
        return a + share * (b - a);
    return (1 - share) * a + share * b;
}
