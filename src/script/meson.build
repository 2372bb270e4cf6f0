library_sources += files(
  'script.c',
  'tools.c',
  'syntax/ast.c',
  'syntax/c_types.c',
  'syntax/constants.c',
  'syntax/header_text.c',
  'syntax/headers.c',
  'syntax/lexer.c',
  'syntax/macros.c',
  'syntax/parse_expression.c',
  'syntax/parse_statement.c',
  'syntax/parse_types.c',
  'syntax/parser.c',
  'syntax/preprocessor.c',
  'syntax/source.c',
  'model/model.c',
  'model/settings.c',
  'model/value_type.c',
  'attach/attach.c',
  'attach/entry_arguments.c',
  'attach/files.c',
  'attach/listing.c',
  'attach/points.c',
  'attach/probe_names.c',
  'attach/raw_tracepoints.c',
  'check/arguments.c',
  'check/check.c',
  'check/check_calls.c',
  'check/check_memory.c',
  'check/check_operators.c',
  'check/check_stores.c',
  'check/program_types.c',
  'lower/addresses.c',
  'lower/guesses.c',
  'lower/loops.c',
  'lower/lower.c',
  'lower/origins.c',
  'lower/walks.c',
  'plan/branches.c',
  'plan/chain.c',
  'plan/choice.c',
  'plan/effects.c',
  'plan/events.c',
  'plan/pushdown.c',
  'plan/samples.c',
  'plan/raw_tracepoints.c',
  'plan/saved.c',
  'plan/script_plan.c',
  'plan/spans.c',
  'plan/sums.c',
  'eval/datum.c',
  'eval/machine.c',
  'eval/maps.c',
  'eval/misses.c',
  'eval/show.c',
  'eval/show_map.c',
  'builtins/builtins.c',
  'builtins/context.c',
  'builtins/format.c',
  'builtins/maps.c',
  'builtins/memory.c',
  'builtins/output.c',
  'builtins/stacks.c',
  'builtins/text.c',
  'run/overflow.c',
  'run/records.c',
  'run/runner.c',
  'run/tables.c',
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
