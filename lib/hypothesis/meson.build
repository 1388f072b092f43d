sources += files(
  'assumptions.c',
  'procedures.c',
)
