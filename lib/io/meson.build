sources += files(
  'file.c',
  'input.c',
  'missing_codes.c',
  'notes.c',
  'permissions.c',
  'read.c',
  'spelling.c',
  'stored.c',
  'write.c',
)
subdir('arrow')
subdir('csv')
subdir('readstat')
subdir('xlsx')
