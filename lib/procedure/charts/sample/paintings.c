#include "procedure/charts/charts.h"

const vri_painting vri_sample_paintings[] = {{NULL}};
