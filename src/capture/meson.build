library_sources += files(
  'capture.c',
  'child.c',
  'child_loading.c',
  'comms.c',
  'guardian.c',
  'reader.c',
  'recorder.c',
  'replay.c',
  'settings.c',
  'stream.c',
  'timers.c',
  'watch.c',
)
