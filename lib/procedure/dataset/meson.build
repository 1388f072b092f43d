sources += files(
  'convert.c',
  'info.c',
  'output.c',
  'procedures.c',
  'sample.c',
)
