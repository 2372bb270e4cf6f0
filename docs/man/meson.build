scdoc = find_program('scdoc', native: true, required: get_option('man'))
if not scdoc.found()
  subdir_done()
endif

# For each page, the parts of docs/ that it holds and the pages that it refers to. See make-pages.
pages = {
  'ftctl-probes.7': ['the grammar of a probe', 'probes.md', 'ftctl-names.7'],
  'ftctl-names.7': ['names for enums and error codes and other numbers', 'names.md', 'ftctl-probes.7'],
  'ftctl-script-language.7': ['the language and dialects of scripts', 'script-language.md',
                              'ftctl-scripts.7'],
  'ftctl-script-sums.7': ['what the kernel sums of a script', 'script-sums.md', 'ftctl-scripts.7'],
  'ftctl-scripts.7': ['how ftctl runs scripts', 'scripts.md', 'ftctl-run.1'],
  'ftctl-summing.7': ['counts and histograms of values and latencies', 'summing.md',
                      'ftctl-count.1', 'ftctl-hist.1', 'ftctl-latency.1'],
  'ftctl-tasks.7': ['whose events ftctl traces', 'tasks.md', 'ftctl-trace.1'],
  'ftctl-stacks.7': ['stacks and their graphs', 'stacks.md', 'ftctl-trace.1'],
  'ftctl-safety.7': ['what ftctl changes and how it cleans up', 'safety.md', 'ftctl-clean.1'],
  'ftctl-output.7': ['the output formats of ftctl', 'output.md'],
}
command_pages = {
  'ftctl.1': [],
  'ftctl-trace.1': ['ftctl-probes.7', 'ftctl-output.7', 'ftctl-stacks.7'],
  'ftctl-objtrace.1': ['objtrace.md', 'ftctl-probes.7'],
  'ftctl-packet.1': ['packets.md', 'ftctl-objtrace.1'],
  'ftctl-why.1': ['why.md', 'ftctl-probes.7'],
  'ftctl-count.1': ['ftctl-summing.7', 'ftctl-probes.7', 'ftctl-stacks.7'],
  'ftctl-hist.1': ['ftctl-summing.7', 'ftctl-probes.7'],
  'ftctl-latency.1': ['ftctl-summing.7', 'ftctl-probes.7'],
  'ftctl-profile.1': ['profile.md', 'ftctl-stacks.7'],
  'ftctl-run.1': ['ftctl-scripts.7', 'ftctl-script-language.7', 'ftctl-script-sums.7'],
  'ftctl-record.1': ['recordings.md#record', 'ftctl-report.1', 'ftctl-probes.7'],
  'ftctl-report.1': ['recordings.md#report', 'ftctl-record.1', 'ftctl-output.7'],
  'ftctl-list.1': ['commands.md#Finding things', 'ftctl-probes.7', 'ftctl-doctor.1'],
  'ftctl-usdt.1': ['ftctl-probes.7'],
  'ftctl-usdt-list.1': ['ftctl-usdt.1', 'ftctl-probes.7'],
  'ftctl-usdt-add.1': ['ftctl-usdt.1', 'ftctl-probes.7'],
  'ftctl-probe.1': ['ftctl-probes.7', 'ftctl-stream.1'],
  'ftctl-probe-add.1': ['ftctl-probe.1', 'ftctl-probes.7'],
  'ftctl-probe-list.1': ['ftctl-probe.1'],
  'ftctl-probe-enable.1': ['ftctl-probe.1', 'ftctl-stream.1'],
  'ftctl-probe-disable.1': ['ftctl-probe.1'],
  'ftctl-probe-rm.1': ['ftctl-probe.1', 'ftctl-clean.1'],
  'ftctl-trigger.1': ['ftctl-probe.1'],
  'ftctl-trigger-add.1': ['ftctl-trigger.1', 'ftctl-objtrace.1'],
  'ftctl-trigger-list.1': ['ftctl-trigger.1'],
  'ftctl-trigger-rm.1': ['ftctl-trigger.1'],
  'ftctl-stream.1': ['ftctl-probe-enable.1', 'ftctl-output.7'],
  'ftctl-on.1': ['ftctl-off.1', 'ftctl-stream.1'],
  'ftctl-off.1': ['ftctl-on.1'],
  'ftctl-doctor.1': ['ftctl-clean.1'],
  'ftctl-clean.1': ['ftctl-safety.7', 'ftctl-doctor.1'],
}

# A cross build takes the help from a native ftctl of the same version, or has only section 7.
if not meson.is_cross_build()
  help_source = ftctl
else
  help_source = find_program('ftctl', native: true, required: false,
                             version: '== ' + meson.project_version())
endif
if help_source.found()
  pages += command_pages
else
  help_source = 'none'
  message('There is no native ftctl, so the commands get no manual pages')
endif

words = []
folders = []
inputs = files('command.1.scd', 'ftctl.1.scd', 'group.1.scd', 'topic.7.scd', '../commands.md')
names = []
foreach page, sources : pages
  names += page
  words += page + '=' + ','.join(sources)
  folders += get_option('mandir') / 'man' + page.split('.')[1]
  foreach source : sources
    if source.contains('.md')
      inputs += files('..' / source.split('#')[0])
    endif
  endforeach
endforeach

custom_target(
  'manual',
  output: names,
  command: [find_program('make-pages'), scdoc, help_source, '@OUTDIR@', meson.project_version(), words],
  depend_files: inputs,
  install: true,
  install_dir: folders,
  install_tag: 'man',
)
