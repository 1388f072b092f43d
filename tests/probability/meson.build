names += [
  'families',
  'sampling_distributions',
]
