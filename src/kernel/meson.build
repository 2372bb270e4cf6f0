library_sources += files(
  'features.c',
)
