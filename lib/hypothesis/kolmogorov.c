/* P-values of the Kolmogorov-Smirnov tests. The exact ones sum the chance of each way to cross the
 * boundary for the first time, and never subtract from 1, so small ones keep their digits. */
#include "hypothesis/kolmogorov.h"

/* One-sided, p is exp(-2 x^2). Two-sided, Kolmogorov (1933) has two series in k = 1, 2, ...:
 *
 *     p = 1 - sqrt(2 pi) / x  sum of exp(-(2k - 1)^2 pi^2 / (8 x^2))     quick for small x
 *     p = 2  sum of (-1)^(k - 1) exp(-2 k^2 x^2)                         quick for large x
 *
 * Each is summed from its smallest term. */
double vri_kolmogorov_limit_p(double x, int32_t alternative)
{
    enum { TERMS = 6 };
    if (alternative != VR_TWO_SIDED || x == 0)
        return exp(-2 * x * x);

    double sum = 0;
    if (x < 1) {
        for (int k = TERMS; k >= 1; k--)
            sum += exp(-pow((2 * k - 1) * M_PI / x, 2) / 8);
        return 1 - sqrt(2 * M_PI) / x * sum;
    }

    for (int k = TERMS; k >= 1; k--)
        sum = exp(-2 * k * k * x * x) - sum;
    return 2 * sum;
}

/* A walk along the unit interval, past n uniform points. */
typedef struct uniform_walk {
    size_t n;
    double position;
    double *mass;   /* the chance that k points are passed, and the boundary never crossed */
    double *powers; /* room for n + 1 numbers */
    double crossed; /* the chance that it has been */
} uniform_walk;

/* Each point not yet passed falls independently in the step's share of what is left, so the number
 * passed in the step is binomial. */
static void walk_to(uniform_walk *walk, double position)
{
    const size_t n = walk->n;
    const double share = (position - walk->position) / (1 - walk->position);
    double *mass = walk->mass;
    double *none_of = walk->powers; /* the chance that none of k points is passed */

    none_of[0] = 1;
    for (size_t k = 1; k <= n; k++)
        none_of[k] = none_of[k - 1] * (1 - share);

    for (size_t k = n; k-- > 0;) {
        double term = mass[k]; /* times choose(n - k, more) share^more */
        for (size_t more = 1; k + more <= n && term > 0; more++) {
            term *= share * (double)(n - k - more + 1) / (double)more;
            mass[k + more] += term * none_of[n - k - more];
        }
        mass[k] *= none_of[n - k];
    }

    walk->position = position;
}

/* Ends the walks that have passed from `fewest` to `most` points. */
static void cross_boundary(uniform_walk *walk, size_t fewest, size_t most)
{
    for (size_t k = fewest; k <= most; k++) {
        walk->crossed += walk->mass[k];
        walk->mass[k] = 0;
    }
}

/* Noé (1972), "The calculation of distributions of two-sided Kolmogorov-Smirnov type statistics".
 * The gap reaches d if i points lie below i / n - d, or at most j below j / n + d. The walk stops
 * at each such place in turn. One side has the same distribution as the other. */
vr_status vri_kolmogorov_exact_p(vr_context *ctx, size_t n, double d, bool two_sided, double *p)
{
    uniform_walk walk = {
        .n = n,
        .mass = VRI_SCRATCH(ctx, double, n + 1),
        .powers = VRI_SCRATCH(ctx, double, n + 1),
    };
    VRI_ALLOCATED(walk.mass && walk.powers);
    walk.mass[0] = 1;

    size_t too_many = 1;
    size_t too_few = 0;
    for (;;) {
        const double upper_stop = too_many <= n ? (double)too_many / (double)n - d : 1;
        const double lower_stop = two_sided ? (double)too_few / (double)n + d : 1;
        const double stop = fmin(upper_stop, lower_stop);
        if (stop >= 1)
            break;

        if (stop > walk.position)
            walk_to(&walk, stop);

        if (stop == upper_stop) {
            cross_boundary(&walk, too_many, n);
            too_many++;
        } else {
            cross_boundary(&walk, 0, too_few);
            too_few++;
        }
    }

    *p = d > 0 ? fmin(walk.crossed, 1) : 1;
    return VR_OK;
}

/* Schröer and Trenkler (1995), "Exact and randomization distributions of Kolmogorov-Smirnov tests
 * two or three samples". Every order of the pooled values is a path through an m by n lattice, and
 * the gap is seen only where a run of ties ends. In row i, mass[j] is the chance of reaching i of
 * the first sample and j of the second without crossing. */
vr_status vri_smirnov_exact_p(vr_context *ctx, size_t m, size_t n, double scaled_gap,
                              const bool *ties_end, int32_t alternative, double *p)
{
    double *mass = VRI_SCRATCH(ctx, double, n + 1);
    VRI_ALLOCATED(mass);
    mass[0] = 1;

    double crossed = 0;
    for (size_t i = 0; i <= m; i++) {
        for (size_t j = i == 0 ? 1 : 0; j <= n; j++) {
            /* The last step drew one of the values that were left. */
            const double by_first = i > 0 ? mass[j] * (double)(m - i + 1) : 0;
            const double by_second = j > 0 ? mass[j - 1] * (double)(n - j + 1) : 0;
            mass[j] = (by_first + by_second) / (double)(m + n - i - j + 1);

            const double gap = (double)(i * n) - (double)(j * m);
            if (ties_end[i + j] && vri_directed_gap(gap, alternative) >= scaled_gap) {
                crossed += mass[j];
                mass[j] = 0;
            }
        }
    }

    *p = scaled_gap > 0 ? fmin(crossed, 1) : 1;
    return VR_OK;
}
