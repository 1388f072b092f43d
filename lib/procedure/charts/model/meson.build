sources += files(
  'paintings.c',
)
