/* Integration by the trapezium rule after the change of variable x = at + width sinh(t), where the
 * peak is at `at`. The tails then vanish so fast that the rule converges exponentially: Trefethen
 * and Weideman (2014), "The exponentially convergent trapezoidal rule". */
#include "kernel/optimise/peak.h"

#include <math.h>
#include <stdbool.h>

enum { MAX_DOUBLINGS = 70, MAX_HALVINGS = 16 };

/* The peak is placed to this share of its width. */
static const double peak_tolerance = 1e-5;

/* A width is short enough once log f falls by less than this over it. */
static const double most_depth_at_width = 4;

/* A sum ends at this t, or at a term this small beside the peak's 1. */
static const double furthest_t = 50;
static const double negligible_term = 1e-17;

/* Below this, rounding hides the shape of log f, and its height is all that counts. */
static const double least_log_height = -1e12;

typedef struct peak {
    vri_function log_f;
    void *user;
    double at;
    double log_height;
    double width;
} peak;

/* How far log f is below the peak. */
static double depth(double x, void *user)
{
    const peak *p = user;
    return p->log_height - p->log_f(x, p->user);
}

double vri_find_peak(vri_function log_f, void *user, double width)
{
    peak p = {.log_f = log_f, .user = user};
    double best = 0;
    double least_depth = depth(best, &p);

    /* Walk uphill in doubling steps until the peak is passed. Where f is 0, just walk on. */
    double step = depth(width, &p) < least_depth ? width : -width;
    double behind = -step;
    for (int k = 0; k < MAX_DOUBLINGS; k++) {
        const double next_depth = depth(best + step, &p);
        const bool rises = next_depth < least_depth;
        if (!rises && isfinite(least_depth))
            break;

        behind = best;
        best += step;
        least_depth = next_depth;
        step *= 2;
    }

    return vri_find_minimum(depth, &p, behind, best + step, peak_tolerance * width);
}

/* Narrows the width until it is on the scale of the peak's steeper side. */
static void fit_width(peak *p)
{
    for (int k = 0; k < MAX_DOUBLINGS; k++) {
        const double steeper = fmax(depth(p->at - p->width, p), depth(p->at + p->width, p));
        if (steeper < most_depth_at_width)
            return;
        p->width /= 2;
    }
}

/* The sum of cosh(t) f / height over t = first, first + step, ..., on both sides of the peak. */
static double sum_outwards(peak *p, double first, double step)
{
    double sum = 0;

    for (int sign = -1; sign <= 1; sign += 2) {
        for (int k = 0; k * step < furthest_t; k++) {
            const double t = first + k * step;
            const double x = p->at + sign * p->width * sinh(t);
            const double term = exp(-depth(x, p)) * cosh(t);

            sum += term;
            if (!(term > negligible_term))
                break;
        }
    }
    return sum;
}

double vri_integrate_peak(vri_function log_f, void *user, double width)
{
    peak p = {.log_f = log_f, .user = user, .width = width};
    p.at = vri_find_peak(log_f, user, width);
    p.log_height = log_f(p.at, user);
    if (!(p.log_height > least_log_height))
        return p.log_height;

    fit_width(&p);

    /* Each term carries the rounding of log f, which grows with its size. */
    const double tolerance = 1e-11 + 1e-13 * fabs(p.log_height);

    /* Halving the step adds the midpoints. The first halving may agree by chance. */
    double step = 0.5;
    double area = step * (1 + sum_outwards(&p, step, step));
    for (int k = 0; k < MAX_HALVINGS; k++) {
        const double before = area;
        area = (area + step * sum_outwards(&p, step / 2, step)) / 2;
        step /= 2;

        const bool still_changes = fabs(area - before) > area * tolerance;
        if (k > 0 && !still_changes)
            return p.log_height + log(area * p.width);
    }
    return NAN;
}
