/* Minimising a smooth function of several variables, perhaps within bounds. */
#ifndef VRI_MINIMISE_H
#define VRI_MINIMISE_H

#include "core/context.h"

/* Scale the problem so that the variables and the curvature are of order 1: divide a
 * log-likelihood by n. Every field after `user` may be left zero. */
typedef struct vri_objective {
    size_t count;
    double (*value)(const double *x, void *user); /* NaN or infinite where x is not allowed */
    void *user;
    /* Always follows a call of value() at the same x. If NULL, differences are used. */
    void (*gradient)(const double *x, double *slope, void *user);
    const double *lower, *upper; /* each may hold infinities; x never leaves them */
    const double *curvature;     /* a positive definite count x count guess at the Hessian */
    double tolerance;            /* on the fall still to come, over 1 + |value|; default 1e-14 */
    size_t max_steps;            /* default 200 + 20 count */
} vri_objective;

typedef struct vri_minimum {
    double value;
    size_t steps;
    bool converged; /* false if the steps ran out, or no descent was found on a clear slope */
} vri_minimum;

/* Moves x from its start to a local minimum, by projected BFGS. O(count^3) time a step. It fails
 * only for lack of memory or if cancelled, so look at `converged`. */
vr_status vri_minimise(vr_context *ctx, const vri_objective *objective, double *x,
                       vri_minimum *out);

#endif
