library_sources += files(
  'drops.c',
  'follower.c',
  'frame.c',
  'open_packets.c',
  'paths.c',
  'pcapng.c',
  'places.c',
  'probes.c',
  'pushdown.c',
  'snapshot.c',
  'view.c',
)

if libpcap.found()
  library_sources += files('filter.c')
else
  library_sources += files('filter_none.c')
endif
