names += [
  'arima',
  'description',
  'minimise',
  'monitoring',
  'time',
]
