sources += files(
  'adjust.c',
  'analysis.c',
  'chart_columns.c',
  'charts.c',
  'inference.c',
  'matrix_input.c',
  'model.c',
  'reading_notes.c',
  'saving.c',
)
