names += [
  'access',
  'addresses',
  'charts',
  'charts_series',
  'forms',
]
