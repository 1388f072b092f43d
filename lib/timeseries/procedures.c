#include "timeseries/series.h"

const vri_procedure *const vri_timeseries_procedures[] = {
    &vri_acf,          &vri_trend,         &vri_decompose,
    &vri_holt_winters, &vri_arima,         &vri_stationarity,
    &vri_spectrum,     &vri_control_chart, NULL};
