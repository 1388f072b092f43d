#include "analysis/analysis.h"

const vri_procedure *const vri_descriptives_procedures[] = {NULL};
