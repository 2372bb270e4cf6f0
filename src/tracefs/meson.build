library_sources += files(
  'borrowed.c',
  'error_log.c',
  'files.c',
  'journal.c',
  'kernel_switches.c',
  'leftovers.c',
  'own_pid.c',
  'ownership.c',
  'peek.c',
  'rings.c',
  'triggers.c',
)
