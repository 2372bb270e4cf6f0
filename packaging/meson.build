# The linker warns of every other function of glibc that would load a shared library.
static_libc = declare_dependency(
  link_with: static_library('static_libc', 'static_libc.c', pic: true),
  link_args: [
    '-static-pie',
    '-Wl,--wrap=mbrtowc,--wrap=mbtowc,--wrap=__ctype_get_mb_cur_max',
    '-Wl,--wrap=getpwuid,--wrap=dlopen',
  ],
)
