sources += files(
  'block.c',
  'crossprod.c',
  'cursor.c',
  'definite.c',
  'least_squares.c',
  'matrix.c',
  'row_pass.c',
  'stored.c',
  'triangle.c',
)
