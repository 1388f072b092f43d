import('pkgconfig').generate(libvariate, description: 'Applied statistics as an embeddable C library')
