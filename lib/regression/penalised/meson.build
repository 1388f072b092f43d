sources += files(
  'charts.c',
  'ridge.c',
)
