library_sources += files(
  'abi_armhf.c',
  'abi_parts.c',
  'abi_places.c',
  'abi_riscv64.c',
  'abi_slots.c',
  'btf.c',
  'btf_blob.c',
  'counted_text.c',
  'kernel_types.c',
  'path_layout.c',
  'place.c',
  'type.c',
  'type_merge.c',
  'type_parse.c',
)

if libdw.found()
  library_sources += files(
    'dwarf_entry.c',
    'dwarf_file.c',
    'dwarf_frames.c',
    'dwarf_go.c',
    'dwarf_inline.c',
    'dwarf_inline_starts.c',
    'dwarf_line.c',
    'dwarf_location.c',
    'dwarf_names.c',
    'dwarf_origin.c',
    'dwarf_passing.c',
    'dwarf_prologue.c',
    'dwarf_scope.c',
    'dwarf_types.c',
    'dwarf_units.c',
    'prologue.c',
    'prologue_arm64.c',
    'prologue_armhf.c',
    'prologue_riscv64.c',
    'prologue_x86_64.c',
  )
else
  library_sources += files('dwarf_none.c')
endif
