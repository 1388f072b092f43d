minizip = dependency('minizip', required: get_option('xlsx'), include_type: 'system')
expat = dependency('expat', required: get_option('xlsx'))
has_xlsx = minizip.found() and expat.found()
if has_xlsx
  sources += files('book.c', 'cells.c', 'sheet.c', 'styles.c', 'xml_part.c')
  library_deps += [minizip, expat]
endif
library_args += '-DVRI_HAS_XLSX=@0@'.format(has_xlsx.to_int())
