names += [
  'csv',
]
