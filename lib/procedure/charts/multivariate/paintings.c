#include "procedure/charts/charts.h"

const vri_painting vri_multivariate_paintings[] = {{NULL}};
