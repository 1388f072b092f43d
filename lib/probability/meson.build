sources += files(
  'distributions.c',
  'quadratic_form.c',
  'random.c',
  'special.c',
)
