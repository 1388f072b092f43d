names += [
  'arima',
  'description',
  'minimise',
  'monitoring',
  'optima',
  'time',
  'trending',
]
