sources += files(
  '../kernel/rank_rows.c',
  'arrays.c',
  'correlate.c',
  'correlation.c',
  'correlation_test.c',
  'describe.c',
  'distribution.c',
  'estimate.c',
  'frequencies.c',
  'gaps.c',
  'kendall.c',
  'moments.c',
  'procedures.c',
  'quantiles.c',
  'ranks.c',
)
simd_sources += files('../kernel/simd/concordance.c', '../kernel/simd/scans.c')
