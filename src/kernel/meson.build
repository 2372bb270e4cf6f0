library_sources += files(
  'features.c',
  'filters.c',
  'hist.c',
  'hist_file.c',
  'synthetic.c',
  'trigger.c',
)
