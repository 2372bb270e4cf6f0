library_sources += files(
  'arch.c',
  'arch_arm64.c',
  'arch_x86_64.c',
  'elf_debug.c',
  'elf_file.c',
  'elf_lookup.c',
  'elf_symbols.c',
  'kallsyms.c',
  'locate.c',
  'process.c',
  'usdt.c',
  'usdt_arguments.c',
)
