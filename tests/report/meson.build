names += [
  'forms',
]
