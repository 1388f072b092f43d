/* Link functions, which tie a mean mu to a linear predictor eta: McCullagh and Nelder (1989),
 * "Generalized linear models", chapter 2. */
#ifndef VRI_LINK_H
#define VRI_LINK_H

#include <stdbool.h>
#include <variate/glm.h>

#define VRI_LINK_NAMES "canonical|logit|probit|cloglog|cauchit|log|identity|sqrt|inverse|1/mu^2"

/* A function of eta at one point, with its first and second derivatives. */
typedef struct vri_derivatives {
    double value;
    double slope;
    double curvature;
} vri_derivatives;

/* log(mu) and log(1 - mu). Each keeps its digits when the chance itself would underflow. */
typedef struct vri_log_chances {
    vri_derivatives event;
    vri_derivatives no_event;
} vri_log_chances;

typedef struct vri_link {
    double (*eta_of)(double mu);
    vri_derivatives (*mean)(double eta);
    vri_log_chances (*log_chances)(double eta); /* NULL unless it suits the binomial family */
    vri_derivatives (*log_mean)(double eta);    /* NULL unless it suits the others */

    /* eta = mu^power, where 0 stands for a link that has no unit: the log, and those of chances. */
    double power;
    bool needs_positive_eta; /* even where the family allows a negative mean */
    bool has_heavy_tails;    /* so the binomial log-likelihood is not concave */
    const char *ratios;      /* what the exponentials of coefficients are; NULL if nothing */
} vri_link;

/* The link must not be VR_LINK_CANONICAL, which only a family can resolve. */
const vri_link *vri_link_of(vr_link link);

/* Whether the mean levels out, at 0 or 1, as eta runs off to infinity. */
static inline bool vri_link_has_asymptote(const vri_link *link)
{
    return link->power <= 0;
}

#endif
