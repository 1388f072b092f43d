sources += files(
  'adjust.c',
  'analysis.c',
  'chart_columns.c',
  'charts.c',
  'inference.c',
  'matrix_input.c',
  'model.c',
  'saving.c',
)
