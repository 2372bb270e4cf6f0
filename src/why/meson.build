library_sources += files(
  'callee.c',
  'chain.c',
  'fprobes.c',
  'guesses.c',
  'results.c',
  'roots.c',
  'tracker.c',
  'view.c',
  'why.c',
)
