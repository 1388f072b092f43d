names += [
  'samples',
]
