sources += files(
  'charts.c',
  'control_chart.c',
  'points.c',
  'store.c',
)
