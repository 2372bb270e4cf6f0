# Only ./run links these, as it has clang build them with libFuzzer's main().
foreach name : ['btf', 'dat', 'filter', 'pages', 'probe', 'program', 'script', 'text', 'trigger', 'unwind', 'usdt']
  executable('fuzz_' + name, 'fuzz_' + name + '.c', 'harness.c', '../unit/saved_kernel.c',
             c_args: '-DDATA_FOLDER="@0@"'.format(meson.project_source_root() / 'tests/unit/data'),
             link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=locate_file,--wrap=format_sandbox_new'],
             dependencies: ftctl_library, build_by_default: false)
endforeach
