sources += files(
  'bind.c',
  'evaluate.c',
  'functions.c',
  'syntax.c',
)
