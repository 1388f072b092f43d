/* The end of a minimisation, which trusts nothing that the search has guessed. */
#ifndef VRI_CONFIRM_H
#define VRI_CONFIRM_H

#include "kernel/optimise/objective.h"

/* Measures the gradient and the Hessian at x, which is within its bounds, and takes Newton steps
 * until the point passes vri_is_optimum() or no step helps. Near a minimum it costs about count^2
 * values. It fails only for lack of memory or if cancelled, so look at `converged`. */
vr_status vri_confirm_minimum(vr_context *ctx, const vri_objective *objective, double *x,
                              vri_minimum *out);

#endif
