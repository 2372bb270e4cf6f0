library_sources += files(
  'dat_notes.c',
  'dat_pages.c',
  'dat_play.c',
  'dat_read.c',
  'dat_write.c',
  'format_sandbox.c',
  'noted_tasks.c',
  'recording.c',
  'spool.c',
  'text_line.c',
  'text_play.c',
)
