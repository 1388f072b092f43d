#include "kernel/optimise/peak.h"

#include <math.h>

enum { MAX_DOUBLINGS = 70, MAX_HALVINGS = 16 };

typedef struct peak {
    vri_function log_f;
    void *user;
    double at, log_height, width;
} peak;

static double depth(double x, void *user)
{
    const peak *p = user;
    return p->log_height - p->log_f(x, p->user);
}

double vri_find_peak(vri_function log_f, void *user, double width)
{
    peak p = {.log_f = log_f, .user = user};
    double best = 0, least = depth(0, &p);
    double step = depth(width, &p) < least ? width : -width, behind = -step;
    for (int k = 0; k < MAX_DOUBLINGS; k++) {
        const double next = depth(best + step, &p);
        if (!(next < least) && isfinite(least))
            break;
        behind = best, best += step, least = next, step *= 2;
    }
    return vri_find_minimum(depth, &p, behind, best + step, 1e-5 * width);
}

/* The sum over t = first, first + step, ... on both sides, where x = at + width sinh(t). */
static double sum_outwards(peak *p, double first, double step)
{
    double sum = 0;
    for (int sign = -1; sign <= 1; sign += 2)
        for (int k = 0; k * step < 50; k++) {
            const double t = first + k * step;
            const double term = exp(-depth(p->at + sign * p->width * sinh(t), p)) * cosh(t);
            sum += term;
            if (!(term > 1e-17))
                break;
        }
    return sum;
}

/* The trapezium rule, which here converges exponentially: Trefethen and Weideman (2014). */
double vri_integrate_peak(vri_function log_f, void *user, double width)
{
    peak p = {log_f, user, vri_find_peak(log_f, user, width), 0, width};
    p.log_height = log_f(p.at, user);
    if (!(p.log_height > -1e12)) /* rounding hides the shape, and the height is all that counts */
        return p.log_height;
    for (int k = 0; k < MAX_DOUBLINGS; k++) {
        if (fmax(depth(p.at - p.width, &p), depth(p.at + p.width, &p)) < 4)
            break;
        p.width /= 2;
    }
    double step = 0.5, area = step * (1 + sum_outwards(&p, step, step));
    for (int k = 0; k < MAX_HALVINGS; k++) {
        const double before = area;
        area = (area + step * sum_outwards(&p, step / 2, step)) / 2;
        step /= 2;
        if (k > 0 && !(fabs(area - before) > area * (1e-11 + 1e-13 * fabs(p.log_height))))
            return p.log_height + log(area * p.width);
    }
    return NAN;
}
