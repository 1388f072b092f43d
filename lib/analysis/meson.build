sources += files(
  'analysis.c',
  'inference.c',
)
