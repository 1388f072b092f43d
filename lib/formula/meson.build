sources += files(
  'clock.c',
  'design.c',
  'design_rows.c',
  'factor.c',
  'formula.c',
  'frame.c',
  'rounding.c',
  'stored.c',
  'sums.c',
  'terms.c',
  'timing.c',
  'variable.c',
)
