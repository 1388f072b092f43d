#include "analysis/analysis.h"

extern const vri_procedure vri_distribution_procedure;

const vri_procedure *const vri_descriptives_procedures[] = {&vri_distribution_procedure, NULL};
