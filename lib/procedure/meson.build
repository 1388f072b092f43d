sources += files(
  'by.c',
  'help.c',
  'list.c',
  'run.c',
)
subdir('dataset')
subdir('charts')
