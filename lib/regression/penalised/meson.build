sources += files(
  'charts.c',
  'ridge.c',
  'ridge_fit.c',
)
