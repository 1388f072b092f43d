/* What a step in the coefficients does to the rows, for a vri_newton whose `user` is a
 * vri_glm_problem. */
#ifndef VRI_GLM_MOVES_H
#define VRI_GLM_MOVES_H

#include "regression/glm/problem.h"

/* Fails with VR_ERROR_DATA if the step shows that the outcomes are separated. */
vr_status vri_glm_watch_for_separation(void *problem, const vri_newton_step *step);

/* Whether no row's linear predictor moves by more than a thousandth of its size, or of its
 * distance from the edge of the range. */
vr_status vri_glm_step_is_short(void *problem, const vri_newton_step *step, bool *answer);

#endif
