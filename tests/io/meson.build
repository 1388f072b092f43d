names += ['arrow', 'csv', 'left_out', 'stream', 'write']
if readstat.found()
  names += ['packages', 'stat']
endif
if has_xlsx
  names += 'xlsx'
endif
names += ['input', 'replace']
