sources += files(
  'curves.c',
  'means.c',
  'paintings.c',
  'ridge.c',
)
