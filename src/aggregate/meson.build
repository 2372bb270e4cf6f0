library_sources += files(
  'aggregate.c',
  'columns.c',
  'histogram.c',
  'kernel_plan.c',
  'kernel_read.c',
  'live.c',
  'pairs.c',
  'recorded.c',
  'samples.c',
  'tally.c',
  'view.c',
)
