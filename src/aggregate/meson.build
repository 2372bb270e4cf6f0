library_sources += files(
  'aggregate.c',
  'choose.c',
  'columns.c',
  'ends.c',
  'histogram.c',
  'live.c',
  'recorded.c',
  'samples.c',
  'tables_plan.c',
  'tables_read.c',
  'tally.c',
  'view.c',
)
