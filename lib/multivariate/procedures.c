#include "analysis/analysis.h"

const vri_procedure *const vri_multivariate_procedures[] = {NULL};
