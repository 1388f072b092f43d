sources += files(
  'rank_rows.c',
  'sort.c',
  'values.c',
)
