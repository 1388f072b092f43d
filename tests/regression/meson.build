names += [
  'lm',
]
