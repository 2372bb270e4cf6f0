library_sources += files(
  'error_log.c',
  'files.c',
  'journal.c',
  'kernel_switches.c',
  'leftovers.c',
  'loans.c',
  'own_pid.c',
  'ownership.c',
  'rings.c',
)
