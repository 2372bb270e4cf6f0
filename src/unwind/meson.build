library_sources += files(
  'expression.c',
  libdw.found() ? ['exidx.c', 'tables.c'] : 'tables_none.c',
  'walk.c',
)
