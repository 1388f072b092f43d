sources += files(
  'batches.c',
  'columns.c',
  'dialect.c',
  'end.c',
  'interpret.c',
  'read.c',
  'scan.c',
  'sums.c',
  'write.c',
)
