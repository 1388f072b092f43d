sources += files(
  'bind.c',
  'dates.c',
  'evaluate.c',
  'functions.c',
  'syntax.c',
)
