project('ftctl', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

if host_machine.cpu_family() not in ['x86_64', 'aarch64', 'arm', 'riscv64'] or host_machine.endian() != 'little'
  error('ftctl runs on x86-64, arm64, armhf and riscv64')
endif

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DFTCTL_VERSION="@0@"'.format(meson.project_version()),
  '-fsigned-char', # as on x86-64, so that all print a recording alike
  '-Wshadow', '-Wformat=2', '-Wmissing-prototypes',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  language: 'c',
)

if compiler.sizeof('long') == 4
  add_project_arguments('-D_TIME_BITS=64', language: 'c')
endif

static = get_option('static')
libelf = dependency('libelf', static: static)
libdw = dependency('libdw', static: static, required: get_option('dwarf'))
# Its pkg-config file also names D-Bus, which only capturing needs.
libpcap = compiler.find_library('pcap', static: static, has_headers: 'pcap/pcap.h', required: get_option('pcap'))
demangler = compiler.find_library('iberty', static: true, required: get_option('demangler'))
if demangler.found()
  add_project_arguments('-DHAVE_DEMANGLER', language: 'c')
endif

includes = include_directories('include')
libraries = [
  dependency('libtracefs', static: static, include_type: 'system'),
  dependency('libtraceevent', static: static, include_type: 'system'),
  libelf,
  dependency('libzstd', static: static),
  dependency('zlib', static: static),
  dependency('liblzma', static: static),
  libdw,
  libpcap,
  demangler,
]
if static
  subdir('packaging')
  libraries += static_libc
endif

subdir('src')

executable('repeat', 'tests/bench/repeat.c', dependencies: ftctl_library, build_by_default: false)

subdir('completions')
subdir('docs/man')
subdir('tests/fuzz')

cmocka = dependency('cmocka', required: get_option('tests').require(not static))
if cmocka.found()
  subdir('tests/unit')
endif
