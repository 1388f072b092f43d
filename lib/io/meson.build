sources += files(
  'csv_dialect.c',
  'csv_read.c',
  'csv_scan.c',
  'csv_write.c',
  'file.c',
  'missing_codes.c',
  'read.c',
  'write.c',
)

readstat = cc.find_library('readstat', has_headers: 'readstat.h', required: get_option('readstat'))
if readstat.found()
  sources += files('stat_format.c', 'stat_read.c', 'stat_write.c')
  library_deps += readstat
endif
library_args += '-DVRI_HAS_READSTAT=@0@'.format(readstat.found().to_int())
library_args += '-DVRI_HAS_XLSX=0'
