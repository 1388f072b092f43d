sources += files(
  'distributions.c',
  'draws.c',
  'dunnett.c',
  'families.c',
  'family.c',
  'mixtures.c',
  'quadratic_form.c',
  'special.c',
  'tail.c',
)
