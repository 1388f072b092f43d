sources += files(
  'common.c',
  'common_store.c',
  'fingerprint.c',
  'footprint.c',
  'group_charts.c',
  'group_sums.c',
  'rows.c',
  'scatter.c',
  'scoring.c',
  'space.c',
)
subdir('means')
subdir('components')
subdir('cluster')
subdir('discriminant')
subdir('scaling')
