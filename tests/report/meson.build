names += [
  'charts',
  'forms',
]
