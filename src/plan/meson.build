library_sources += files(
  'loan.c',
  'plan.c',
  'relay.c',
  'shell.c',
  'trigger.c',
)
