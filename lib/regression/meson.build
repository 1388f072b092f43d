sources += files(
  'durbin_watson.c',
  'hypotheses.c',
  'lm.c',
  'lm_arrays.c',
  'lm_cases.c',
  'lm_checks.c',
  'lm_cursor.c',
  'lm_diagnostics.c',
  'lm_predict.c',
  'lm_report.c',
  'lm_robust.c',
  'procedures.c',
  'sums_of_squares.c',
)
subdir('glm')
subdir('curves')
