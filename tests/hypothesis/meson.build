names += [
  'arrays',
  'assumptions',
  'counts',
  'procedures',
  'properties',
  'rejection_rates',
]
