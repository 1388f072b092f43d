/* Proving that a likelihood has no maximum.
 *
 * If some direction in the coefficients takes a few rows towards certainty and leaves all the
 * others as they are, the likelihood rises along it for ever: Albert and Anderson (1984), "On the
 * existence of maximum likelihood estimates in logistic regression models". */
#ifndef VRI_SEPARATION_H
#define VRI_SEPARATION_H

#include "kernel/optimise/newton.h"

/* A row has moved if its linear predictor has changed by more than this. */
#define VRI_CLEAR_MOVE 1e-3

/* How many rows a direction takes towards certainty, and how many away by more than a tolerance. */
typedef struct vri_moves {
    double towards;
    double away;
} vri_moves;

typedef struct vri_separable {
    size_t count; /* of parameters */
    const char *const *names;
    const double *spreads; /* of each parameter's column; 0 for an intercept */
    const char *remedy;

    void *user;
    vr_status (*count_moves)(void *user, const vri_dd *direction, double tolerance, vri_moves *out);
    /* The exact factor, in scratch, of the rows that the direction does not take towards certainty.
     * Their weights do not matter. */
    vr_status (*factor_unmoved)(void *user, const vri_dd *direction, vri_least_squares *out);
} vri_separable;

/* For a vri_newton's `watch`. Fails with VR_ERROR_DATA, naming a column, if the step leads to a
 * proof of separation. A far outlier draws the same steps for a time, but gives no proof. */
vr_status vri_refuse_separation(vr_context *ctx, const vri_separable *model,
                                const vri_newton_step *step);

#endif
