names += [
  'calibrate',
  'curves',
  'nls',
  'optimum',
  'piecewise',
  'self_start',
  'smooth',
]
