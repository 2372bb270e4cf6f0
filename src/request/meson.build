library_sources += files(
  'drops.c',
  'filling.c',
  'pair.c',
  'read.c',
  'set.c',
  'set_table.c',
  'sum.c',
  'task.c',
  'task_table.c',
  'tick.c',
)
