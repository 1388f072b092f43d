#include "procedure/charts/charts.h"

const vri_painting vri_timeseries_paintings[] = {{NULL}};
