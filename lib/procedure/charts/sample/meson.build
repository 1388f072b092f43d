sources += files(
  'counts.c',
  'densities.c',
  'paintings.c',
  'pairs.c',
  'shapes.c',
)
