sources += files(
  'curves.c',
  'groups.c',
  'means.c',
  'paintings.c',
  'ridge.c',
)
