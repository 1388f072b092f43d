/* Tests of a linear model's assumptions, from its residuals. */
#ifndef VRI_LM_CHECKS_H
#define VRI_LM_CHECKS_H

#include "regression/linear/lm.h"

/* Gives the model its checks, PRESS and outlier_row. A test that is undefined is left out. */
vr_status vri_lm_run_checks(vr_context *ctx, vr_lm *lm, const vri_frame *frame);

#endif
