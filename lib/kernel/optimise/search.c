#include "kernel/optimise/search.h"

#include <float.h>
#include <math.h>

enum { MAX_STEPS = 4400 }; /* twice the halvings from the largest double to the smallest */

/* Chandrupatla (1997), "A new hybrid quadratic/bisection algorithm for finding the zero of a
 * nonlinear function without using derivatives". a is the newest point and c the one it replaced.
 */
double vri_find_root(vri_function f, void *user, double a, double b)
{
    double fa = f(a, user), fb = f(b, user), t = 0.5;
    if (fa == 0 || fb == 0)
        return fa == 0 ? a : b;
    if (!((fa < 0 && fb > 0) || (fa > 0 && fb < 0)))
        return NAN;
    for (int step = 0; step < MAX_STEPS; step++) {
        const double x = a + t * (b - a), fx = f(x, user);
        double c = a, fc = fa;
        if ((fx < 0) != (fa < 0))
            c = b, fc = fb, b = a, fb = fa;
        a = x, fa = fx;

        const double least = (DBL_EPSILON * fmax(fabs(a), fabs(b)) + DBL_TRUE_MIN) / fabs(b - a);
        if (least >= 0.5 || fa == 0 || isnan(fa))
            break;
        const double xi = (a - b) / (c - b), phi = (fa - fb) / (fc - fb);
        t = phi * phi < xi && (1 - phi) * (1 - phi) < 1 - xi
                ? fa / (fb - fa) * fc / (fb - fc) +
                      (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
                : 0.5;
        t = fmin(fmax(t, least), 1 - least);
    }
    return isnan(fa) ? NAN : fabs(fa) <= fabs(fb) ? a : b;
}

/* Kiefer's (1953) golden section. */
double vri_find_minimum(vri_function f, void *user, double a, double b, double tolerance)
{
    const double share = 0.3819660112501051;
    double best = a + share * (b - a), least = f(best, user);
    for (int step = 0; step < MAX_STEPS && fabs(b - a) > tolerance; step++) {
        const double x = best + share * (b - best), fx = f(x, user); /* b is the farther end */
        if (x == best)
            break;
        if (fx < least || isnan(least))
            a = best, best = x, least = fx;
        else
            b = a, a = x;
    }
    return best;
}
