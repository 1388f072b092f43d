/* Minimising a smooth function of several variables, perhaps within bounds. */
#ifndef VRI_BFGS_H
#define VRI_BFGS_H

#include "kernel/optimise/confirm.h"

/* Moves x from its start to a local minimum: vri_approach_minimum(), then vri_confirm_minimum().
 * It fails only for lack of memory or if cancelled, so look at `converged`. */
vr_status vri_minimise(vr_context *ctx, const vri_objective *objective, double *x,
                       vri_minimum *out);

/* Moves x most of the way there by projected BFGS, in O(count^3) time a step, and gives the value.
 * Nothing is checked, so this serves to compare starts; only the best need then be confirmed. */
vr_status vri_approach_minimum(vr_context *ctx, const vri_objective *objective, double *x,
                               double *value);

#endif
