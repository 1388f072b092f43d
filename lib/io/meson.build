sources += files(
  'csv_dialect.c',
  'csv_read.c',
  'csv_scan.c',
  'read.c',
)
