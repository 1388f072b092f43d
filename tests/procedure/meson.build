names += [
  'by_name',
  'charts_samples',
]
