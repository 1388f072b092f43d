sources += files(
  'components.c',
  'decompose.c',
  'decompose_charts.c',
  'holt_winters.c',
  'holt_winters_fit.c',
  'holt_winters_forecast.c',
  'monotonic.c',
  'moving.c',
  'smoother.c',
  'stl.c',
  'trend.c',
  'trend_fit.c',
)
