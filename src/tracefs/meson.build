library_sources += files(
  'borrowed.c',
  'error_log.c',
  'files.c',
  'journal.c',
  'kernel_switches.c',
  'leftovers.c',
  'ownership.c',
  'peek.c',
  'rings.c',
  'self_test.c',
  'triggers.c',
)
