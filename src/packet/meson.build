library_sources += files(
  'drops.c',
  'follower.c',
  'frame.c',
  'nftables.c',
  'open_packets.c',
  'paths.c',
  'pcapng.c',
  'picks.c',
  'place_table.c',
  'places.c',
  'probes.c',
  'pushdown.c',
  'room.c',
  'snapshot.c',
  'view.c',
  'visit.c',
)

if libpcap.found()
  library_sources += files('filter.c')
else
  library_sources += files('filter_none.c')
endif
