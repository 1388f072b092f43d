names += ['discriminant', 'linear', 'factor', 'clusters', 'mds', 'memory', 'long_runs', 'cases']
