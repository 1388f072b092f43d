#include "probability/draws.h"

#include "probability/distributions.h"

#include <math.h>

enum { FEW = 24 };

/* Marsaglia and Tsang (2000), "A simple method for generating gamma variables". */
double vri_random_log_gamma(vri_random *random, double shape)
{
    const double boost = shape < 1 ? log(vri_random_uniform(random)) / shape : 0;
    const double d = shape + (shape < 1) - 1.0 / 3;
    for (;;) {
        const double z = vri_random_normal(random), step = z / sqrt(9 * d);
        if (step <= -1)
            continue;
        const double log_v = 3 * log1p(step);
        if (log(vri_random_uniform(random)) < z * z / 2 + d * (log_v - expm1(log_v)))
            return log(d) + log_v + boost;
    }
}

double vri_random_beta(vri_random *random, double a, double b)
{
    const double first = vri_random_log_gamma(random, a);
    return 1 / (1 + exp(vri_random_log_gamma(random, b) - first));
}

/* The median of the uniform values settles half of them: Devroye (1986), "Non-uniform random
 * variate generation", chapter X. */
double vri_random_binomial(vri_random *random, double size, double p)
{
    double successes = 0;
    while (size > FEW) {
        const double rank = floor(size / 2) + 1;
        const double median = vri_random_beta(random, rank, size + 1 - rank);
        if (median <= p)
            successes += rank, size -= rank, p = (p - median) / (1 - median);
        else
            size = rank - 1, p /= median;
    }
    for (int i = 0; i < (int)size; i++)
        successes += vri_random_uniform(random) < p;
    return successes;
}

/* Likewise, the time of a late arrival settles most of a Poisson process. */
double vri_random_poisson(vri_random *random, double mean)
{
    double arrivals = 0;
    while (mean > FEW) {
        const double count = floor(0.875 * mean), time = exp(vri_random_log_gamma(random, count));
        if (time > mean)
            return arrivals + vri_random_binomial(random, count - 1, mean / time);
        arrivals += count, mean -= time;
    }
    for (;; arrivals++) {
        mean += log(vri_random_uniform(random));
        if (mean < 0)
            return arrivals;
    }
}

double vri_random_normal(vri_random *random)
{
    return vri_normal_quantile(vri_random_uniform(random), VRI_LOWER);
}
