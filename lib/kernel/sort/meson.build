sources += files(
  'rank_rows.c',
  'select.c',
  'sort.c',
  'values.c',
)
