sources = []
simd_sources = []
library_args = ['-DVRI_VERSION="@0@"'.format(meson.project_version())]
library_deps = [cc.find_library('m', required: false), dependency('threads')]
foreach name : get_option('lapack')
  library_deps += dependency(name)
endforeach

# In layer order: a folder includes only those before it, and .ci/check-layers holds it to that.
layers = [
  'core', 'kernel', 'probability', 'expression', 'dataset', 'io', 'formula', 'report', 'analysis',
  'descriptives', 'hypothesis', 'regression', 'multivariate', 'timeseries', 'procedure',
]
foreach layer : layers
  subdir(layer)
endforeach

private_headers = include_directories('.')
library_args += ['-ffunction-sections', '-fdata-sections']

vector_args = {'x86_64': ['-mavx2', '-mfma'], 'aarch64': []}
vector_objects = []
if host_machine.cpu_family() in vector_args
  vector_objects = static_library(
    'vector', simd_sources,
    c_args: [library_args, '-DVRI_VECTOR_BUILD', vector_args[host_machine.cpu_family()]],
    include_directories: [public_headers, private_headers],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endif

libvariate = library(
  'variate', sources, simd_sources,
  objects: vector_objects,
  c_args: library_args,
  include_directories: [public_headers, private_headers],
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'variate.map', '-Wl,--gc-sections'],
  link_depends: 'variate.map',
  version: meson.project_version(),
  install: true,
)

variate_dep = declare_dependency(link_with: libvariate, include_directories: public_headers)
meson.override_dependency('variate', variate_dep)
