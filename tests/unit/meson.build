foreach name : ['base', 'filter', 'merge', 'operands', 'output', 'probe', 'program', 'spec', 'tracefile', 'trigger']
  test(name, executable('test_' + name, 'test_' + name + '.c', 'support.c',
                        c_args: '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir() / 'data'),
                        dependencies: [ftctl_library, cmocka]))
endforeach
