library_sources = []
# Code that runs once, before the events come. A static program has it compiled for size.
planning_sources = []
subdir('base')
subdir('symbols')
subdir('types')
subdir('unwind')
subdir('event')
subdir('kernel')
subdir('plan')
subdir('probe')
subdir('request')
subdir('tracefs')
subdir('tracefile')
subdir('output')
subdir('capture')
subdir('stacks')
subdir('objtrace')
subdir('packet')
subdir('aggregate')
subdir('why')
subdir('profile')
subdir('script')
subdir('cli')

planning = static_library('planning', planning_sources, tool_stamp, include_directories: includes,
                          c_args: '-DTOOLS_FOLDER="@0@"'.format(meson.current_source_dir() / 'script/tools'),
                          override_options: static ? ['optimization=s'] : [], dependencies: libraries)

ftctl_library = declare_dependency(
  link_with: static_library('ftctl', library_sources, link_whole: planning, include_directories: includes,
                            dependencies: libraries),
  include_directories: includes,
  dependencies: libraries,
)

ftctl = executable('ftctl', 'cli/main.c', dependencies: ftctl_library, install: true)
