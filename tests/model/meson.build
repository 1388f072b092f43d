names += ['kinds']
