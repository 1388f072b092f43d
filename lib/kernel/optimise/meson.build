sources += files(
  'bfgs.c',
  'confirm.c',
  'marquardt.c',
  'newton.c',
  'objective.c',
  'optimum.c',
  'peak.c',
  'search.c',
)
