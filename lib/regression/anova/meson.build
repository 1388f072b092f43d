sources += files(
  'anova.c',
  'cells.c',
  'charts.c',
  'checks.c',
  'hypotheses.c',
  'means.c',
  'post_hoc.c',
  'repeated_measures.c',
  'subjects.c',
  'sums_of_squares.c',
)
