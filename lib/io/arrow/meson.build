sources += files(
  'categories.c',
  'decimal.c',
  'export.c',
  'import.c',
  'layout.c',
)
