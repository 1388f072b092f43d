/* Random draws from the normal, gamma, beta, binomial and Poisson distributions. The discrete ones
 * are by the recursive methods of Devroye (1986), "Non-uniform random variate generation",
 * chapter X. A seed must go on giving the same draws, so the order of the calls here matters. */
#include "probability/draws.h"

#include <math.h>

#include "probability/distributions.h"

enum { FEW_EVENTS = 24 }; /* up to this many are simulated one by one */

double vri_random_normal(vri_random *random)
{
    return vri_normal_quantile(vri_random_uniform(random), VRI_LOWER);
}

/* Marsaglia and Tsang (2000), "A simple method for generating gamma variables". With z normal, U
 * uniform, d = shape - 1/3 and v = (1 + z / sqrt(9 d))^3, the draw d v is accepted if
 *
 *     log U < z^2 / 2 + d (log v - v + 1) */
double vri_random_log_gamma(vri_random *random, double shape)
{
    /* That needs a shape of 1 or more. Below it, gamma(shape) = gamma(shape + 1) U^(1 / shape). */
    double log_shrinkage = 0;
    if (shape < 1) {
        log_shrinkage = log(vri_random_uniform(random)) / shape;
        shape += 1;
    }

    const double d = shape - 1.0 / 3;
    for (;;) {
        const double z = vri_random_normal(random);
        const double scaled_z = z / sqrt(9 * d);
        if (scaled_z <= -1)
            continue;

        const double log_v = 3 * log1p(scaled_z);
        const double log_acceptance = z * z / 2 + d * (log_v - expm1(log_v));
        if (log(vri_random_uniform(random)) < log_acceptance)
            return log(d) + log_v + log_shrinkage;
    }
}

/* X / (X + Y), for gamma variables X and Y with the shapes a and b. */
double vri_random_beta(vri_random *random, double a, double b)
{
    const double log_x = vri_random_log_gamma(random, a);
    const double log_y = vri_random_log_gamma(random, b);

    return 1 / (1 + exp(log_y - log_x));
}

/* The number of `size` uniform values that are below p. Their median is a beta variable, and it
 * settles half of them; the others are uniform on what is left of the interval. */
double vri_random_binomial(vri_random *random, double size, double p)
{
    double successes = 0;

    while (size > FEW_EVENTS) {
        const double rank = floor(size / 2) + 1;
        const double median = vri_random_beta(random, rank, size + 1 - rank);

        if (median <= p) {
            successes += rank;
            size -= rank;
            p = (p - median) / (1 - median);
        } else {
            size = rank - 1;
            p /= median;
        }
    }

    for (int i = 0; i < (int)size; i++)
        if (vri_random_uniform(random) < p)
            successes++;

    return successes;
}

/* The arrivals of a process of rate 1 within the time `mean`. The time of a late arrival is a gamma
 * variable, and it settles most of them. */
double vri_random_poisson(vri_random *random, double mean)
{
    const double share_to_settle = 0.875; /* Ahrens and Dieter (1974) */
    double time_left = mean;
    double arrivals = 0;

    while (time_left > FEW_EVENTS) {
        const double count = floor(share_to_settle * time_left);
        const double time = exp(vri_random_log_gamma(random, count));

        /* If it comes too late, the arrivals before it are uniform up to its time. */
        if (time > time_left)
            return arrivals + vri_random_binomial(random, count - 1, time_left / time);

        arrivals += count;
        time_left -= time;
    }

    for (;;) {
        const double wait = -log(vri_random_uniform(random));
        time_left -= wait;
        if (time_left < 0)
            return arrivals;

        arrivals++;
    }
}
