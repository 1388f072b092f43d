sources += files(
  'hotelling.c',
  'manova.c',
)
