sources += files(
  'classify.c',
  'discriminant.c',
  'report.c',
  'select.c',
  'store.c',
)
