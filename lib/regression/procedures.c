#include "regression/anova.h"
#include "regression/selection.h"

const vri_procedure *const vri_regression_procedures[] = {&vri_lm,    &vri_stepwise, &vri_subsets,
                                                          &vri_ridge, &vri_anova,    NULL};
