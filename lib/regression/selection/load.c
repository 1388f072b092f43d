/* A saved vr_lm may have come from lm or from stepwise. Loading stands apart from both, so that a
 * program which only fits the one does not link the other. */
#include "model/saving.h"
#include "regression/selection/selection.h"

VRI_DEFINE_LOADING(lm, &vri_lm_procedure, &vri_stepwise_procedure)
