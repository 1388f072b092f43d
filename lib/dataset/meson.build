sources += files(
  'columns.c',
  'dataset.c',
  'dictionary.c',
  'lookup.c',
  'recode.c',
  'rows.c',
  'values.c',
)
