sources += files(
  'charts.c',
  'classifier.c',
  'confusion.c',
  'discriminant.c',
  'functions.c',
  'predict.c',
  'report.c',
  'select.c',
  'store.c',
)
