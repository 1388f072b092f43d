sources += files(
  'aggregate.c',
  'convert.c',
  'info.c',
  'output.c',
  'procedures.c',
  'sample.c',
  'sampling.c',
  'transform.c',
)
