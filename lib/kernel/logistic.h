/* The rows of a logistic regression, whose exponentials and logarithms would take most of its time.
 */
#ifndef VRI_LOGISTIC_H
#define VRI_LOGISTIC_H

#include "kernel/dispatch.h"

/* A row that is far on the wrong side has a score but no curvature to speak of. Its weight is kept
 * to this share of its score, so that the step which it calls for is finite. */
#define VRI_LEAST_WEIGHT_SHARE 1e-15

/* A row of less weight than this can move a long way while the likelihood hardly changes. */
#define VRI_FAINT_WEIGHT 1e-6

typedef struct vri_logistic_sums {
    double deviance;
    double pearson;
    double magnitude; /* the sum of weight (eta^2 + 1) */
    double faint_rows;
} vri_logistic_sums;

/* Fills strips with y - mu and mu (1 - mu), for a block of outcomes that are 0 or 1. */
VRI_KERNEL(vri_logistic_sums, vri_weigh_logistic, const double *y, const double *eta, size_t count,
           double *scores, double *weights);

#endif
