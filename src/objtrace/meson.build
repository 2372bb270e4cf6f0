library_sources += files(
  'chain.c',
  'ends.c',
  'follower.c',
  'object.c',
  'trigger.c',
  'typed.c',
  'view.c',
  'watch.c',
)
