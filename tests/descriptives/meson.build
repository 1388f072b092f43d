names += [
  'arrays',
  'procedures',
  'samples',
]
