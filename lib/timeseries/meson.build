sources += files(
  '../kernel/minimise.c',
  'procedures.c',
)
