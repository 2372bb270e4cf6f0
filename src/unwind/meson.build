library_sources += files(
  'expression.c',
  'unwind.c',
  libdw.found() ? 'tables.c' : 'tables_none.c',
)
