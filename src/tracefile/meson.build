library_sources += files(
  'dat_notes.c',
  'dat_pages.c',
  'dat_play.c',
  'dat_read.c',
  'dat_write.c',
  'recording.c',
  'spool.c',
  'taster.c',
  'text_line.c',
  'text_play.c',
)
