library_sources += files(
  'expression.c',
  libdw.found() ? 'tables.c' : 'tables_none.c',
  'walk.c',
)
