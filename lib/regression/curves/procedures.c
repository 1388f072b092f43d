#include "analysis/analysis.h"

const vri_procedure *const vri_curves_procedures[] = {NULL};
