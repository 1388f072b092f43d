names += [
  'dates',
  'editing',
  'key_index',
  'procedures',
  'sampling',
  'transform',
]
