names += [
  'arrays',
  'assumptions',
  'procedures',
  'properties',
  'rejection_rates',
]
