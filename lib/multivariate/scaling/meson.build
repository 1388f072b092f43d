sources += files(
  'charts.c',
  'mds.c',
  'smacof.c',
)
