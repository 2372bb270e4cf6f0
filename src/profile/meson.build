library_sources += files(
  'functions.c',
  'profile_plan.c',
  'profiler.c',
  'report.c',
  'waits.c',
  'weights.c',
)
