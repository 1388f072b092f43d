sources += files(
  'compare.c',
  'estimates.c',
  'model.c',
  'profile.c',
  'request.c',
  'saving.c',
  'term_tests.c',
)
