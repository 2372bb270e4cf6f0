# The start of a program at a fixed address needs the tables that this leaves out.
if get_option('b_pie')
  add_project_link_arguments('-Wl,--no-eh-frame-hdr,-T,' + meson.current_source_dir() / 'static.ld', language: 'c')
endif

# libdw brings disassemblers, and a backend for each processor whose files ftctl refuses anyway.
unused_backends = []
foreach name : [
  'alpha_init', 'bpf_init', 'csky_init', 'i386_init', 'ia64_init', 'm68k_init',
  'ppc_init', 'ppc64_init', 's390_init', 'sh_init', 'sparc_init', 'x86_64_disasm', 'riscv_disasm',
]
  unused_backends += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=backend_absent'.format(name)
endforeach

# libpcap only compiles and runs filters here: it captures nothing, and looks up no name.
foreach name : [
  'pcap_create_interface', 'pcap_platform_finddevs', 'usb_create', 'usb_findalldevs', 'bt_create', 'bt_findalldevs',
  'bt_monitor_create', 'bt_monitor_findalldevs', 'netfilter_create', 'netfilter_findalldevs', 'dbus_create',
  'dbus_findalldevs', 'gethostbyname',
]
  unused_backends += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=backend_absent'.format(name)
endforeach
foreach name : ['getnetbyname_r', 'ether_hostton']
  unused_backends += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=name_unknown'.format(name)
endforeach

# Recordings are compressed with no dictionary, and at level 1. The other levels take 250 KB.
unused_zstd = ['compressBlock_btultra2', 'dedicatedDictSearch_lazy_loadDictionary', 'insertAndFindFirstIndex',
               'row_update', 'updateTree', 'fillDoubleHashTable']
foreach way : ['doubleFast', 'greedy', 'lazy', 'lazy2', 'btlazy2', 'btopt', 'btultra']
  foreach kind : ['', '_extDict', '_dictMatchState', '_dedicatedDictSearch']
    unused_zstd += ['compressBlock_' + way + kind, 'compressBlock_' + way + kind + '_row']
  endforeach
endforeach
foreach name : unused_zstd
  unused_backends += '-Wl,--wrap=ZSTD_@0@,--defsym=__wrap_ZSTD_@0@=abort'.format(name)
endforeach

# libelf only has to unpack sections.
foreach name : ['deflateInit_', 'deflate', 'deflateEnd']
  unused_backends += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=abort'.format(name)
endforeach

static_sources = ['static_libc.c']
if libelf.version() == '0.192'
  static_sources += 'static_libelf.c'
endif

# The linker warns of every other function of glibc that would load a shared library.
static_libc = declare_dependency(
  link_whole: static_library('static_libc', static_sources, pic: true),
  link_args: [
    get_option('b_pie') ? '-static-pie' : '-static',
    '-Wl,--wrap=mbrtowc,--wrap=mbtowc,--wrap=__ctype_get_mb_cur_max',
    '-Wl,--wrap=getpwuid,--wrap=dlopen,--wrap=getaddrinfo,--wrap=freeaddrinfo,--wrap=getprotobyname_r',
  ] + unused_backends,
)
