sources += files(
  'components.c',
  'dendrogram.c',
  'groups.c',
  'paintings.c',
  'scaling.c',
)
