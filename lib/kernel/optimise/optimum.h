/* The one test that every iterative fit must pass before its estimates are given out.
 *
 * A search has its own, tighter, rules for when to stop. This does not trust them: it looks only at
 * where the search ended, so a search that stalls or is misled gives an error and not a number. */
#ifndef VRI_OPTIMUM_H
#define VRI_OPTIMUM_H

#include "core/context.h"

/* All three are on the scale of -2 log L, where 1 is a move of one standard error. So a
 * least-squares fit divides its sums of squares by the residual variance. */
typedef struct vri_search_end {
    /* Newton's decrement g' H^-1 g, from the score g and the information H at the estimates, over
     * the parameters that no bound holds. It is the squared distance to the optimum. */
    double decrement;
    double last_rise; /* what the last step added to the objective; negative if it helped */
    double rounding;  /* how much of either may be rounding error */
} vri_search_end;

/* False if any of the three is NaN. */
bool vri_is_optimum(vri_search_end end);

/* Fails with VR_ERROR_CONVERGENCE unless it is. `advice` ends the message: "try fewer terms". */
vr_status vri_require_optimum(vr_context *ctx, vri_search_end end, const char *advice);

#endif
