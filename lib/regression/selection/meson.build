sources += files(
  'candidates.c',
  'load.c',
  'selection.c',
  'stepwise.c',
  'subsets.c',
)
