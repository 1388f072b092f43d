#include "analysis/analysis.h"

const vri_procedure *const vri_glm_procedures[] = {NULL};
