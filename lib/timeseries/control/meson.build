sources += files(
  'charts.c',
  'control_chart.c',
  'monitor.c',
  'points.c',
  'report.c',
  'store.c',
)
