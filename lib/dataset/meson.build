sources += files(
  'dataset.c',
  'lookup.c',
)
