sources += files(
  'correlation.c',
  'detrend.c',
  'forecast.c',
  'lag_charts.c',
  'products.c',
  'series.c',
  'series_array.c',
  'series_charts.c',
  'series_model.c',
  'series_store.c',
  'spectrum.c',
  'stationarity.c',
  'steps.c',
)
subdir('smoothing')
subdir('control')
subdir('arima')
