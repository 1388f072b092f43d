/* Links and families: McCullagh and Nelder (1989), "Generalized linear models", chapter 2. */
#ifndef VRI_FAMILY_H
#define VRI_FAMILY_H

#include <variate/glm.h>

#define VRI_FAMILY_NAMES "binomial|poisson|gamma|gaussian|inverse-gaussian"
#define VRI_LINK_NAMES "canonical|logit|probit|cloglog|cauchit|log|identity|sqrt|inverse|1/mu^2"

/* `complement` is 1 - mu with its own digits, and `slope` is d mu / d eta. */
typedef struct vri_mean {
    double mu, complement, slope;
} vri_mean;

/* NaN where eta is outside the link's range. */
vri_mean vri_link_mean(vr_link link, double eta);
double vri_link_of(vr_link link, double mu);

vr_link vri_canonical_link(vr_family family);

/* NaN where the mean is outside the family's range. A binomial y is a proportion. */
double vri_family_variance(vr_family family, vri_mean mean);
double vri_family_deviance(vr_family family, double y, vri_mean mean);

/* y - mu, which keeps its digits as mu nears 1. */
static inline double vri_family_residual(double y, vri_mean mean)
{
    return y == 1 ? mean.complement : y - mean.mu;
}

#endif
