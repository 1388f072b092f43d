sources += files(
  'adjust.c',
  'analysis.c',
  'chart_columns.c',
  'chart_qq.c',
  'charts.c',
  'density_charts.c',
  'inference.c',
  'matrix_input.c',
  'model.c',
  'reading_notes.c',
  'sample_charts.c',
  'saving.c',
)
