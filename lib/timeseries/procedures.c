#include "analysis/analysis.h"

const vri_procedure *const vri_timeseries_procedures[] = {NULL};
