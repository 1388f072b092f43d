sources += files(
  'fourier.c',
  'moments.c',
  'quantiles.c',
  'random.c',
  'ranks.c',
)
simd_sources += files(
  'simd/arithmetic.c',
  'simd/concordance.c',
  'simd/dd_vectors.c',
  'simd/logistic.c',
  'simd/neighbours.c',
  'simd/products.c',
  'simd/reflect.c',
  'simd/scans.c',
  'simd/strips.c',
)
subdir('linalg')
subdir('optimise')
subdir('sort')
