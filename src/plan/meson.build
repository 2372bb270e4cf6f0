planning_sources += files(
  'borrow.c',
  'counters.c',
  'plan.c',
  'relay.c',
  'shell.c',
  'syntax.c',
)
