sources += files(
  'agglomerate.c',
  'dendrogram.c',
  'divide.c',
  'hclust.c',
  'kmeans.c',
  'kmeans_store.c',
  'lloyd.c',
  'silhouettes.c',
)
