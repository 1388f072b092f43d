#include "regression/lm.h"

const vri_procedure *const vri_regression_procedures[] = {&vri_lm, NULL};
