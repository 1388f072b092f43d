names += [
  'crossprod',
  'small_methods',
]
