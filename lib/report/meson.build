sources += files(
  'access.c',
  'build.c',
  'csv.c',
  'json.c',
  'markdown.c',
  'render.c',
  'text.c',
)
