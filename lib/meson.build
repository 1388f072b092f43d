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
  'model', 'management', 'descriptives', 'hypothesis', 'regression', 'multivariate',
  'timeseries', 'procedure', 'accumulators',
]
foreach layer : layers
  subdir(layer)
endforeach

# A subproject takes its parent's level, and Meson's default of 0 would slow the kernel many times.
level = get_option('optimization')
if meson.is_subproject() and level == '0'
  message('Variate is optimised although its parent is not; -Doptimization=g is obeyed.')
  level = '2'
endif

# With a section for each function and table, a linker can drop those that a program does not use.
library_args += ['-ffunction-sections', '-fdata-sections']

link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'variate.map']
link_args += cc.get_supported_link_arguments('-Wl,--gc-sections', '-Wl,-Bsymbolic-functions')
if cc.compiles('#include <limits.h>\nchar test[__GLIBC_PREREQ(2, 36) ? 1 : -1];',
               name: 'glibc that loads packed relocations')
  link_args += cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs')
endif

private_headers = include_directories('.')
common = {
  'include_directories': [public_headers, private_headers],
  'dependencies': library_deps,
  'gnu_symbol_visibility': 'hidden',
}

objects = []
vector_args = {'x86_64': ['-mavx2', '-mfma'], 'aarch64': []}
if host_machine.cpu_family() in vector_args
  objects += static_library(
    'vector', simd_sources,
    c_args: [library_args, '-DVRI_VECTOR_BUILD', vector_args[host_machine.cpu_family()]],
    override_options: ['optimization=' + level],
    pic: true,
    build_by_default: false,
    kwargs: common,
  ).extract_all_objects(recursive: false)
endif

libvariate = library(
  'variate', sources, simd_sources,
  objects: objects,
  c_args: library_args,
  override_options: ['optimization=' + level],
  link_args: link_args,
  link_depends: 'variate.map',
  version: meson.project_version(),
  install: true,
  kwargs: common,
)

variate_dep = declare_dependency(link_with: libvariate, include_directories: public_headers)
meson.override_dependency('variate', variate_dep)
