sources += files(
  'agglomerate.c',
  'cluster_chart.c',
  'divide.c',
  'hclust.c',
  'hclust_charts.c',
  'hclust_report.c',
  'kmeans.c',
  'kmeans_charts.c',
  'kmeans_search.c',
  'lloyd.c',
  'silhouettes.c',
  'tree.c',
)
