#include "procedure/charts/timeseries/painters.h"

const vri_painting vri_timeseries_paintings[] = {{"acf", vri_paint_acf},
                                                 {"trend", vri_paint_forecaster},
                                                 {"decompose", vri_paint_decompose},
                                                 {"holt-winters", vri_paint_forecaster},
                                                 {"arima", vri_paint_forecaster},
                                                 {"stationarity", vri_paint_stationarity},
                                                 {"spectrum", vri_paint_spectrum},
                                                 {"control-chart", vri_paint_control_chart},
                                                 {NULL}};
