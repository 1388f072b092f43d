sources += files(
  'procedures.c',
)
