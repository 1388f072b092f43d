names += [
  'calibrate',
  'curves',
  'nls',
  'piecewise',
  'self_start',
  'smooth',
]
