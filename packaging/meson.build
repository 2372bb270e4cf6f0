# libdw brings a disassembler, and a backend for each processor whose files ftctl refuses anyway.
unused_backends = []
foreach name : [
  'alpha_init', 'arm_init', 'bpf_init', 'csky_init', 'i386_init', 'ia64_init', 'm68k_init',
  'ppc_init', 'ppc64_init', 'riscv_init', 's390_init', 'sh_init', 'sparc_init', 'x86_64_disasm',
]
  unused_backends += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=backend_absent'.format(name)
endforeach

# The linker warns of every other function of glibc that would load a shared library.
static_libc = declare_dependency(
  link_with: static_library('static_libc', 'static_libc.c', pic: true),
  link_args: [
    '-static-pie',
    '-Wl,--wrap=mbrtowc,--wrap=mbtowc,--wrap=__ctype_get_mb_cur_max',
    '-Wl,--wrap=getpwuid,--wrap=dlopen',
  ] + unused_backends,
)
