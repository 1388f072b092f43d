sources += files(
  'export.c',
  'import.c',
)
