cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

test_headers = [public_headers, private_headers, include_directories('.')]
support = static_library('support', 'support.c', include_directories: test_headers, dependencies: cmocka)
test_objects = libvariate.extract_all_objects(recursive: true)
internals = get_option('default_library') == 'shared' ? static_library('internals', objects: test_objects) : static_variate

# A locale with a decimal comma, for the test that it changes nothing.
test_env = {'VARIATE_REFERENCE_DATA': get_option('reference_data'), 'OPENBLAS_NUM_THREADS': '1'}
localedef = find_program('localedef', required: false)
if localedef.found() and not import('fs').exists(meson.current_build_dir() / 'de_DE.UTF-8')
  run_command(localedef, '-i', 'de_DE', '-f', 'UTF-8', meson.current_build_dir() / 'de_DE.UTF-8', check: false)
endif
test_env += {'VARIATE_LOCALES': meson.current_build_dir()}
if meson.is_cross_build()
  test_env += {'VARIATE_FAULT_STRIDE': '17'}
endif

# Each folder adds its files' names, and each file is one program.
programs = []
foreach folder : [
  'core', 'kernel', 'probability', 'dataset', 'io', 'formula', 'report', 'model',
  'descriptives',
  'hypothesis', 'regression', 'regression/glm', 'regression/curves', 'multivariate', 'timeseries',
  'procedure', 'accumulators', 'saved',
]
  names = []
  subdir(folder)
  foreach name : names
    programs += [[folder, name]]
  endforeach
endforeach

foreach program : programs
  name = program[0].split('/')[-1] + '-' + program[1]
  test(
    name,
    executable(
      name, program[0] / program[1] + '.c',
      override_options: ['optimization=0'],
      c_args: '-DVRI_HAS_READSTAT=@0@'.format(readstat.found().to_int()),
      link_whole: support,
      link_with: internals,
      include_directories: test_headers,
      dependencies: [cmocka, library_deps],
      export_dynamic: true, # so that LAPACK finds our xerbla_
    ),
    suite: program[0].split('/')[-1],
    workdir: meson.project_source_root(),
    env: test_env,
    timeout: 600,
  )
endforeach

subdir('fuzz')

# A host that is not linked to the library, and loads it as a plug-in.
plugin = shared_module('plugin', objects: test_objects, dependencies: library_deps)
test(
  'core-dlopen',
  executable(
    'core-dlopen', 'core/dlopen.c',
    include_directories: public_headers,
    dependencies: [cmocka, cc.find_library('dl', required: false)],
  ),
  args: plugin,
  suite: 'core',
  env: test_env,
  timeout: 600,
)

if not meson.is_cross_build()
  test('manual', find_program('manual.py'), args: variate_command, depends: libvariate, timeout: 600)
  test('reference', find_program('reference.py'))
  test('svg', find_program('report/svg.py'), args: variate_command, timeout: 600)
endif
