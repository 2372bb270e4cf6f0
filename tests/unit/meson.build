foreach name : ['assembler', 'base', 'borrow', 'chain', 'consumers', 'dict', 'filter', 'hist', 'hist_file', 'merge', 'notation', 'noted_files', 'operands', 'options', 'output',
                'drops', 'globs', 'interrupts', 'object_follower', 'packet', 'packet_follower',
                'probe', 'profile', 'program', 'recording', 'spec', 'sandbox', 'tally', 'tasks', 'tracefile', 'trigger', 'types', 'unwind']
  test(name, executable('test_' + name, 'test_' + name + '.c', 'support.c', 'saved_kernel.c',
                        c_args: '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir() / 'data'),
                        dependencies: [ftctl_library, cmocka]))
endforeach

# Each list names the functions that a file defines with WRAP().
wrapped = {
  'described': ['open64', 'opendir', 'access', 'stat64', 'sysconf', 'getpid', 'arc4random_uniform',
                'clock_getres', 'capture_guard', 'self_test_new'],
  'mock_tracefs': ['tracefs_write', 'tracefs_restore', 'tracefs_read', 'tracefs_mkdir', 'tracefs_rmdir',
                   'tracefs_open', 'clock_sleep_ns'],
  'observed': ['stream_run', 'plan_apply', 'leftovers_remove'],
  'planned': ['main', 'task_log_follows',  'capture_command_fork', 'capture_run'],
  'replayed': ['journal_apply', 'child_release', 'task_log_open', 'tracefs_instance_file_open', 'splice', 'clock_gettime'],
}
wraps = {}
foreach name, functions : wrapped
  wraps += {name: declare_dependency(sources: name + '.c',
                                     link_args: '-Wl,--wrap=' + ',--wrap='.join(functions))}
endforeach

test('journal', executable('test_journal', 'test_journal.c', 'support.c',
                           dependencies: [ftctl_library, cmocka, wraps['mock_tracefs']]))

test('perf_map', executable('test_perf_map', 'test_perf_map.c', 'support.c',
                            link_args: '-Wl,--wrap=open64,--wrap=clock_gettime,--wrap=strtol',
                            dependencies: [ftctl_library, cmocka]))

executable('ftctl-described', objects: ftctl.extract_all_objects(recursive: false),
           dependencies: [ftctl_library, wraps['described'], wraps['planned'], wraps['observed']])
executable('ftctl-replayed', objects: ftctl.extract_all_objects(recursive: false),
           dependencies: [ftctl_library, wraps['described'], wraps['replayed']])
