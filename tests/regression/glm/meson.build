names += ['glm']
