#include "kernel/optimise/search.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MAX_STEPS = 4400 }; /* twice the halvings from the largest double to the smallest */

/* The shorter part of the golden section, (3 - sqrt(5)) / 2. */
static const double golden_share = 0.3819660112501051;

typedef struct point {
    double x;
    double f;
} point;

static point point_at(vri_function f, void *user, double x)
{
    return (point){.x = x, .f = f(x, user)};
}

/* Where to look next, as a share of the way from a to b. The root lies between those two, a is the
 * newest point, and c is the one that it replaced. Inverse quadratic interpolation through the
 * three is used if it is monotonic between a and b, and bisection if not. */
static double next_share(point a, point b, point c)
{
    const double xi = (a.x - b.x) / (c.x - b.x);
    const double phi = (a.f - b.f) / (c.f - b.f);

    const bool is_monotonic = phi * phi < xi && (1 - phi) * (1 - phi) < 1 - xi;
    if (!is_monotonic)
        return 0.5;

    return a.f / (b.f - a.f) * c.f / (b.f - c.f) +
           (c.x - a.x) / (b.x - a.x) * a.f / (c.f - a.f) * b.f / (c.f - b.f);
}

/* Chandrupatla (1997), "A new hybrid quadratic/bisection algorithm for finding the zero of a
 * nonlinear function without using derivatives". */
double vri_find_root(vri_function f, void *user, double a, double b)
{
    point newest = point_at(f, user, a);
    point opposite = point_at(f, user, b);
    if (newest.f == 0)
        return a;
    if (opposite.f == 0)
        return b;

    const bool changes_sign = (newest.f < 0 && opposite.f > 0) || (newest.f > 0 && opposite.f < 0);
    if (!changes_sign)
        return NAN;

    double share = 0.5;
    for (int step = 0; step < MAX_STEPS; step++) {
        const point trial = point_at(f, user, newest.x + share * (opposite.x - newest.x));

        /* The trial replaces the end that has its sign. */
        point replaced = newest;
        if ((trial.f < 0) != (newest.f < 0)) {
            replaced = opposite;
            opposite = newest;
        }
        newest = trial;

        /* The next trial must differ from each end by more than rounding. */
        const double rounding = DBL_EPSILON * fmax(fabs(newest.x), fabs(opposite.x)) + DBL_TRUE_MIN;
        const double least_share = rounding / fabs(opposite.x - newest.x);
        if (least_share >= 0.5 || newest.f == 0 || isnan(newest.f))
            break;

        share = fmin(fmax(next_share(newest, opposite, replaced), least_share), 1 - least_share);
    }

    if (isnan(newest.f))
        return NAN;
    return fabs(newest.f) <= fabs(opposite.f) ? newest.x : opposite.x;
}

/* The golden section of Kiefer (1953), "Sequential minimax search for a maximum". Each trial goes
 * between the best point and the end that is farther from it. */
double vri_find_minimum(vri_function f, void *user, double a, double b, double tolerance)
{
    double near_end = a;
    double far_end = b;
    point best = point_at(f, user, a + golden_share * (b - a));

    for (int step = 0; step < MAX_STEPS && fabs(far_end - near_end) > tolerance; step++) {
        const point trial = point_at(f, user, best.x + golden_share * (far_end - best.x));
        if (trial.x == best.x)
            break;

        if (trial.f < best.f || isnan(best.f)) {
            near_end = best.x;
            best = trial;
        } else {
            far_end = near_end;
            near_end = trial.x;
        }
    }
    return best.x;
}
