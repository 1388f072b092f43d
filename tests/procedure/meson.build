names += [
  'by_name',
]
