sources += files(
  'calendar.c',
  'dataset.c',
  'lookup.c',
)
