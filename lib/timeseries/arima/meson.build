sources += files(
  'arima.c',
  'arma.c',
  'data.c',
  'kalman.c',
  'likelihood.c',
  'report.c',
  'search.c',
  'store.c',
)
