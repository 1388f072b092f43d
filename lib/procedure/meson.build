sources += files(
  'by.c',
  'help.c',
  'list.c',
  'predict.c',
  'run.c',
  'settings.c',
  'stream.c',
  'stream_correlate.c',
  'stream_lm.c',
  'stream_pass.c',
)
