sources += files(
  'by.c',
  'help.c',
  'list.c',
  'load.c',
  'predict.c',
  'run.c',
  'settings.c',
)
