sources += files(
  'aggregate.c',
  'calendar.c',
  'columns.c',
  'dataset.c',
  'dictionary.c',
  'lookup.c',
  'recode.c',
  'rows.c',
  'sampling.c',
  'transform.c',
  'values.c',
)
