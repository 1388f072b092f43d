sources += files(
  'aggregate.c',
  'columns.c',
  'dataset.c',
  'dictionary.c',
  'lookup.c',
  'names.c',
  'recode.c',
  'rows.c',
  'sampling.c',
  'transform.c',
  'values.c',
)
