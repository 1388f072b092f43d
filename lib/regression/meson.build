sources += files(
  'residual_charts.c',
)
subdir('glm')
subdir('curves')
subdir('penalised')
subdir('selection')
subdir('linear')
subdir('anova')
