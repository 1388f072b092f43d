names += [
  'grammar',
  'identifiers',
  'labelled',
  'levels',
]
