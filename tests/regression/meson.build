names += [
  'anova',
  'linear_estimates',
  'lm',
  'selection',
  'sums_of_squares',
]
