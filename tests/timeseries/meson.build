names += ['minimise']
