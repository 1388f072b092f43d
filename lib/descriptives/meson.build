sources += files(
  'distribution.c',
  'moments.c',
  'procedures.c',
  'quantiles.c',
  'ranks.c',
)
simd_sources += files('../kernel/simd/scans.c')
