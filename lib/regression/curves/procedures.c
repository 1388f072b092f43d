#include "regression/curves/curve.h"

const vri_procedure *const vri_curves_procedures[] = {&vri_curves, &vri_nls,       &vri_piecewise,
                                                      &vri_smooth, &vri_calibrate, NULL};
