names += [
  'charts',
  'charts_series',
  'forms',
]
