names += [
  'dates',
  'editing',
  'procedures',
  'sampling',
  'transform',
]
