sources += files(
  '../columns.c',
  'control.c',
  'lags.c',
  'paintings.c',
  'series.c',
)
