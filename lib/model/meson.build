sources += files(
  'compare.c',
  'estimates.c',
  'profile.c',
  'term_tests.c',
)
