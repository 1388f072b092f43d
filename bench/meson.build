# Built only by bench/run, and only where the peers are installed.
peers = [dependency('openblas', required: false), dependency('lapacke', required: false),
         cc.find_library('gsl', required: false), cc.find_library('m', required: false)]
foreach peer : peers
  if not peer.found() or meson.is_cross_build()
    subdir_done()
  endif
endforeach

benchmarks = []
foreach name : ['lm', 'csv', 'descriptives', 'hypothesis', 'stepwise', 'logistic', 'curves',
                'multivariate', 'timeseries']
  benchmarks += executable(
    name, name + '.c', 'harness.c',
    dependencies: [variate_dep, peers],
    override_options: ['b_asneeded=false'], # or GSL would use its own slow BLAS
    build_by_default: false,
  )
endforeach
alias_target('benchmarks', benchmarks)
