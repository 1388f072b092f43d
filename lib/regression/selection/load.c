/* Apart from lm_store.c, so that a program that only fits does not link stepwise. */
#include "analysis/saving.h"
#include "regression/selection/selection.h"

VRI_DEFINE_LOADING(lm, &vri_lm_procedure, &vri_stepwise_procedure)
