readstat = cc.find_library('readstat', has_headers: 'readstat.h', required: get_option('readstat'))
if readstat.found()
  sources += files('format.c', 'read.c', 'write.c')
  library_deps += readstat
endif
library_args += '-DVRI_HAS_READSTAT=@0@'.format(readstat.found().to_int())
