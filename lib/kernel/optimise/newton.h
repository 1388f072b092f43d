/* Newton's method, for an objective whose first and second derivatives are known.
 *
 * It is written in the terms of a likelihood: the objective is -2 log L (a deviance, say), the
 * score is minus half its gradient, and the information is half its Hessian. */
#ifndef VRI_NEWTON_H
#define VRI_NEWTON_H

#include "kernel/linalg/least_squares.h"

/* The quadratic that matches the objective at a point. Its arrays are in scratch. */
typedef struct vri_quadratic {
    double value;      /* NaN where the point is not allowed; the rest is then ignored */
    double dispersion; /* the rise in the value over one standard error; 1 for -2 log L itself */
    double value_rounding;
    double decrement_rounding;

    double *score;
    double
        *information; /* kept as vri_upper() says, and perhaps indefinite; NULL for the identity */

    /* Optional. The derivatives are then taken along the columns of this factor's basis, which
     * keeps their digits when the parameters are nearly collinear. Only kept columns move. */
    const vri_least_squares *coordinates;
} vri_quadratic;

/* The step that the method is about to take. */
typedef struct vri_newton_step {
    int number; /* from 1 */
    const vri_dd *from;
    const vri_dd *direction;
    double decrement; /* the fall in the value that the quadratic promises */
    bool is_crawling; /* the decrement has not shrunk as it does near a proper minimum */
} vri_newton_step;

typedef struct vri_newton {
    size_t count;
    void *user;
    vr_status (*expand)(void *user, const vri_dd *x, vri_quadratic *out);

    /* The rest is optional. */

    /* The value alone, if that costs less. */
    vr_status (*value)(void *user, const vri_dd *x, double *value);
    /* Sees each step, and may end the search with an error of its own. */
    vr_status (*watch)(void *user, const vri_newton_step *step);
    /* Asked of a step that gains next to nothing. On the way to an infinite estimate the objective
     * levels out while the steps stay long, and only the model knows what is long. */
    vr_status (*is_short)(void *user, const vri_newton_step *step, bool *answer);

    /* x must start on or above these, and stays so. They cannot be used with `coordinates`. */
    const double *lower_bounds;

    double tolerance;   /* the squared distance left, in standard errors; default 1e-16 */
    const char *advice; /* for the message, if the search fails */
} vri_newton;

typedef struct vri_newton_result {
    vri_quadratic end; /* the last call of expand() gave this */
    int steps;
} vri_newton_result;

/* Moves x downhill to a local minimum. Fails with VR_ERROR_CONVERGENCE unless it ends at one, as
 * optimum.h judges; x and *out then say where it did end. O(count^3) time a step. */
vr_status vri_newton_minimise(vr_context *ctx, const vri_newton *problem, vri_dd *x,
                              vri_newton_result *out);

/* The components of a score along each kept column of a factor's basis, in scratch. */
vr_status vri_score_in_basis(vr_context *ctx, const vri_least_squares *factor, const vri_dd *score,
                             double **components);

/* Adds to x a move that is given by such components. */
void vri_move_in_basis(const vri_least_squares *factor, const double *components, vri_dd *x);

#endif
