names += ['arrow', 'csv', 'left_out', 'stream', 'write']
if readstat.found()
  names += 'stat'
endif
if has_xlsx
  names += 'xlsx'
endif
names += ['input', 'replace']
