names += [
  'lm',
  'sums_of_squares',
]
