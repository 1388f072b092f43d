project(
  'variate',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=2', 'default_library=both'],
)

cc = meson.get_compiler('c')

# Error-free transformations break if the compiler fuses a multiply and an add by itself.
add_project_arguments(
  '-ffp-contract=off', '-fno-math-errno', '-D_XOPEN_SOURCE=700', '-D_DEFAULT_SOURCE',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wshadow', '-Wvla', '-Wwrite-strings',
  '-Wno-missing-field-initializers',
  language: 'c',
)

public_headers = include_directories('include')
install_subdir('include/variate', install_dir: get_option('includedir'))

subdir('lib')
subdir('pkgconfig')
subdir('examples')
if not meson.is_subproject()
  subdir('tests')
  subdir('bench')
endif
