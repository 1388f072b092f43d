names += ['glm', 'optimum']
