sources += files(
  'branch_and_bound.c',
  'candidates.c',
  'load.c',
  'selection.c',
  'stepwise.c',
  'subsets.c',
  'sweeps.c',
)
