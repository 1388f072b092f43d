sources += files(
  'bfgs.c',
  'marquardt.c',
  'optimum.c',
  'peak.c',
  'search.c',
)
