library_sources += files(
  'pair.c',
  'read.c',
  'set.c',
  'sum.c',
  'task.c',
)
