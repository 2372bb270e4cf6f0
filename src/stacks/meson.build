library_sources += files(
  'frames.c',
  'joiner.c',
  'mapped_files.c',
  'noted_names.c',
  'returns.c',
  'spaces.c',
  'stacks_plan.c',
)
