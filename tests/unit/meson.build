foreach name : ['base', 'dict', 'filter', 'hist_file', 'merge', 'operands', 'options', 'output', 'probe', 'program',
                'recording', 'spec', 'tally', 'taster', 'tracefile', 'trigger', 'types']
  test(name, executable('test_' + name, 'test_' + name + '.c', 'support.c', 'saved_kernel.c',
                        c_args: '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir() / 'data'),
                        dependencies: [ftctl_library, cmocka]))
endforeach
