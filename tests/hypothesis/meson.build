names += ['assumptions']
