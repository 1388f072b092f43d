/* Logistic regression with Firth's penalty, for a vri_newton whose `user` is a vri_glm_problem. */
#ifndef VRI_FIRTH_H
#define VRI_FIRTH_H

#include "regression/glm/problem.h"

vr_status vri_firth_expand(void *problem, const vri_dd *beta, vri_quadratic *out);
vr_status vri_firth_value(void *problem, const vri_dd *beta, double *value);
vr_status vri_firth_watch(void *problem, const vri_newton_step *step);

#endif
