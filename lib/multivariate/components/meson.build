sources += files(
  'canonical.c',
  'canonical_store.c',
  'charts.c',
  'factor.c',
  'factor_extract.c',
  'factor_rotate.c',
  'factor_store.c',
  'pca.c',
  'pca_store.c',
  'reliability.c',
)
