/* The tail of Dunnett's statistic, max |T(i)|, as a double integral.
 *
 * Statistic i is (L(i) Z + sqrt(1 - L(i)^2) E(i)) / S, where L(i) is its loading, Z and the E(i)
 * are independent standard normal, and S estimates their SD. Given Z and S, the statistics are
 * independent. Both integrands are smooth and vanish fast, so the trapezoidal rule converges
 * geometrically. */
#include "probability/dunnett.h"

#include "kernel/optimise/search.h"
#include "probability/distributions.h"

/* P(|statistic| > c), given Z = z and S = 1. */
static double chance_of_exceeding(double loading, double c, double z)
{
    const double scale = sqrt(2 * (1 - loading * loading));
    const double mean = loading * z;

    return (erfc((c - mean) / scale) + erfc((c + mean) / scale)) / 2;
}

/* The same for any of the statistics. It adds positive terms, so a small chance keeps its digits.
 */
static double chance_of_any_exceeding(const vri_dunnett *distribution, double c, double z)
{
    const double *loadings = distribution->loadings;
    double any = 0;
    double this_one = 0;

    for (size_t i = 0; i < distribution->count; i++) {
        const bool repeats_loading = i > 0 && loadings[i] == loadings[i - 1];
        if (!repeats_loading)
            this_one = chance_of_exceeding(loadings[i], c, z);

        any += (1 - any) * this_one;
    }
    return any;
}

/* The integrand turns over the least SD of a statistic given Z, and faster if they are many. */
static double step_over_factor(const vri_dunnett *distribution)
{
    const double least_sd_allowed = 0.01;

    double least_sd = 1;
    for (size_t i = 0; i < distribution->count; i++) {
        const double loading = distribution->loadings[i];
        least_sd = fmin(least_sd, sqrt(1 - loading * loading));
    }

    const double steps_per_sd = 1.5 + log((double)distribution->count) / 3;
    return fmax(least_sd, least_sd_allowed) / steps_per_sd;
}

/* P(max |statistic| > c) when the SD is known: the integral over Z. */
static double upper_tail_at_known_sd(const vri_dunnett *distribution, double c)
{
    const double underflows_from = 39;
    const double reach_beyond_c = 7; /* where the density of Z no longer counts */
    if (c > underflows_from)
        return 0;

    const double step = step_over_factor(distribution);
    double sum = 0;

    for (int k = 0; k * step < c + reach_beyond_c; k++) {
        const double z = k * step;
        const double sides = k == 0 ? 1 : 2; /* the integrand is even */
        sum += sides * exp(-z * z / 2) * chance_of_any_exceeding(distribution, c, z);
    }
    return sum * step / sqrt(2 * M_PI);
}

/* The integral over u = log S, whose density is proportional to exp(df (u - (exp(2u) - 1) / 2)).
 * It lacks the constant of that density, which t = 0 gives. */
static double integrate_over_sd(const vri_dunnett *distribution, double t)
{
    enum { MOST_STEPS_A_SIDE = 2000 };
    const double negligible = 1e-13;
    const double longest_step = 0.08;

    /* u has an SD of about 0.7 / sqrt(df). The peak is about where it is for a single statistic. */
    const double df = distribution->df;
    const double step = fmin(0.4 / sqrt(df), longest_step);
    const double peak = -log(hypot(1, t / sqrt(df)));

    double sum = 0;
    for (int direction = -1; direction <= 1; direction += 2) {
        const int first = direction < 0 ? 0 : 1; /* the peak counts once */

        for (int k = first; k < MOST_STEPS_A_SIDE; k++) {
            const double u = peak + direction * k * step;
            const double density = exp(df * (u - expm1(2 * u) / 2));
            const double tail = t > 0 ? upper_tail_at_known_sd(distribution, t * exp(u)) : 1;

            const double term = density * tail;
            sum += term;
            if (term <= negligible * sum)
                break;
        }
    }
    return sum;
}

double vri_dunnett_upper(const vri_dunnett *distribution, double t)
{
    if (isnan(t) || distribution->count == 0 || !(distribution->df > 0))
        return NAN;
    if (isinf(t))
        return t < 0 ? 1 : 0;

    return fmin(integrate_over_sd(distribution, t) / integrate_over_sd(distribution, 0), 1);
}

typedef struct tail_equation {
    const vri_dunnett *distribution;
    double p;
} tail_equation;

static double log_excess(double t, void *user)
{
    const tail_equation *equation = user;
    return log(vri_dunnett_upper(equation->distribution, t) / equation->p);
}

double vri_dunnett_critical(const vri_dunnett *distribution, double p)
{
    const double df = distribution->df;
    const double count = (double)distribution->count;

    /* It lies between these two. With one statistic they are equal, so each is moved out by 1%. */
    const double unadjusted = vri_t_quantile(p / 2, df, VRI_UPPER);
    const double bonferroni = vri_t_quantile(p / (2 * count), df, VRI_UPPER);

    tail_equation equation = {.distribution = distribution, .p = p};
    return vri_find_root(log_excess, &equation, 0.99 * unadjusted, 1.01 * bonferroni);
}
