#include "analysis/analysis.h"

const vri_procedure *const vri_hypothesis_procedures[] = {NULL};
