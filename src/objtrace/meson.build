library_sources += files(
  'chain.c',
  'ends.c',
  'follower.c',
  'globs.c',
  'object.c',
  'recorded.c',
  'sightings.c',
  'trigger.c',
  'typed.c',
  'view.c',
  'watch.c',
)
