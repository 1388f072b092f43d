sources += files(
  'decompose.c',
  'holt_winters.c',
  'holt_winters_store.c',
  'monotonic.c',
  'moving.c',
  'smoother.c',
  'stl.c',
  'trend.c',
  'trend_store.c',
)
