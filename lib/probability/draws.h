/* Exact draws, each in a time that hardly depends on the parameters. */
#ifndef VRI_DRAWS_H
#define VRI_DRAWS_H

#include "kernel/random.h"

/* The log of a gamma variable of rate 1, which for a small shape would itself underflow. */
double vri_random_log_gamma(vri_random *random, double shape);

double vri_random_beta(vri_random *random, double a, double b);
double vri_random_binomial(vri_random *random, double size, double p);
double vri_random_poisson(vri_random *random, double mean);

/* A draw from the standard normal distribution, by inversion. */
double vri_random_normal(vri_random *random);

#endif
