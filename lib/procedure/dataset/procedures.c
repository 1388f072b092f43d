#include "analysis/analysis.h"

const vri_procedure *const vri_dataset_procedures[] = {NULL};
