names += [
  'callbacks',
  'context',
  'floating_point',
  'number',
  'reserved',
]
