readstat = cc.find_library('readstat', has_headers: 'readstat.h', required: get_option('readstat'))
if readstat.found()
  sources += files(
    'format.c', 'limits.c', 'por_inspect.c', 'read.c', 'sas_deleted.c', 'sas_transport.c',
    'sav_cases.c', 'sav_inspect.c', 'sav_write.c', 'source.c', 'stata_write.c', 'time_scale.c',
    'write.c',
  )
  library_deps += [readstat, dependency('zlib', include_type: 'system')]
endif
library_args += '-DVRI_HAS_READSTAT=@0@'.format(readstat.found().to_int())
