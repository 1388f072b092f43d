sources += files(
  'fourier.c',
  'moment_sums.c',
  'moments.c',
  'order_statistics.c',
  'quantile_position.c',
  'quantiles.c',
  'random.c',
  'ranks.c',
)
simd_sources += files(
  'simd/arithmetic.c',
  'simd/concordance.c',
  'simd/dd_vectors.c',
  'simd/exact_products.c',
  'simd/logistic.c',
  'simd/neighbours.c',
  'simd/plain_products.c',
  'simd/power_sums.c',
  'simd/reflect.c',
  'simd/sift.c',
  'simd/strips.c',
)
subdir('linalg')
subdir('optimise')
subdir('sort')
