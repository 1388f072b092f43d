sources += files(
  '../kernel/peak.c',
  'distributions.c',
  'draws.c',
  'families.c',
  'family.c',
  'mixtures.c',
  'quadratic_form.c',
  'random.c',
  'special.c',
  'tail.c',
)
