sources += files(
  'columns.c',
  'dataset.c',
  'dictionary.c',
  'lookup.c',
  'names.c',
  'recode.c',
  'rows.c',
  'values.c',
)
