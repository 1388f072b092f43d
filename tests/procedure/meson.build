names += [
  'by_name',
  'charts_samples',
  'hard_data',
]
