names += ['discriminant', 'linear', 'factor', 'factor_optimum', 'clusters', 'mds', 'memory', 'long_runs', 'cases']
