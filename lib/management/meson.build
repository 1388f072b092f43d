sources += files(
  'convert.c',
  'info.c',
  'output.c',
  'sample.c',
)
