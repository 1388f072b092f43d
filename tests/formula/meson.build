names += [
  'grammar',
]
