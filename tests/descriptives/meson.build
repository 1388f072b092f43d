names += [
  'arrays',
  'procedures',
  'samples',
  'spearman',
]
