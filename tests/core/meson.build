names += [
  'context',
  'number',
]
