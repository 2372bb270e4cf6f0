library_sources += files(
  'addresses.c',
  'arguments.c',
  'ast.c',
  'attach.c',
  'branches.c',
  'builtin.c',
  'builtin_context.c',
  'builtin_maps.c',
  'builtin_memory.c',
  'builtin_output.c',
  'builtin_stacks.c',
  'builtin_text.c',
  'c_types.c',
  'chain.c',
  'check.c',
  'check_memory.c',
  'check_operators.c',
  'check_stores.c',
  'constants.c',
  'counting.c',
  'format.c',
  'kept_arguments.c',
  'lexer.c',
  'lower.c',
  'machine.c',
  'macros.c',
  'maps.c',
  'model.c',
  'origins.c',
  'outlets.c',
  'parse_expression.c',
  'parse_statement.c',
  'parse_types.c',
  'parser.c',
  'preprocessor.c',
  'probe_names.c',
  'pushdown.c',
  'records.c',
  'runner.c',
  'saved.c',
  'script.c',
  'script_plan.c',
  'settings.c',
  'show.c',
  'show_map.c',
  'source.c',
  'tables.c',
  'task_route.c',
  'tools.c',
  'value_type.c',
)

# tools.c takes these in with the assembler, which meson does not see.
tool_stamp = custom_target(
  output: 'tool_stamp.h',
  input: files(
    'tools/disksnoop.bt',
    'tools/execsnoop.bt',
    'tools/irqcount.bt',
    'tools/opensnoop.bt',
    'tools/runqlat.bt',
    'tools/synctiming.bt',
    'tools/tcpconnect.bt',
  ),
  command: ['touch', '@OUTPUT@'],
)

# The system calls that the C library's headers name, for the processor that the build is for.
syscall_names = run_command(
  compiler.cmd_array(), get_option('c_args'), '-E', '-dM', '-include', 'sys/syscall.h', '-x', 'c', '/dev/null',
  check: true,
).stdout().split('\n')
syscall_entries = []
foreach line : syscall_names
  if line.startswith('#define SYS_')
    name = line.split()[1]
    syscall_entries += '[@0@] = "@1@"'.format(name, name.substring(4))
  endif
endforeach
configure_file(output: 'syscall_names.h', configuration: {'SYSCALL_NAMES': ', '.join(syscall_entries)})
