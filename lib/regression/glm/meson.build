sources += files(
  'classify.c',
  'compare.c',
  'family.c',
  'fit.c',
  'glm.c',
  'likelihood.c',
  'multinomial.c',
  'response.c',
  'rows.c',
  'scoring.c',
)
