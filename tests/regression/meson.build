names += [
  'anova',
  'lm',
  'selection',
  'sums_of_squares',
]
