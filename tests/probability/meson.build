names += [
  'sampling_distributions',
]
