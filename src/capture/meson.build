library_sources += files(
  'child.c',
  'child_loading.c',
  'comms.c',
  'conditions.c',
  'guardian.c',
  'reader.c',
  'recorder.c',
  'run.c',
  'settings.c',
  'stream.c',
  'timers.c',
  'watch.c',
)
