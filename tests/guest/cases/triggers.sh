# The kernel's triggers, with counts and filters.
ftctl probe add --enable 'k:ksys_lseek offset if comm == "workload"' >/dev/null
ftctl probe add 'kr:ksys_lseek' >/dev/null
ftctl off
run ftctl trigger add ftctl:ksys_lseek 'traceon:1 if offset == 3 && comm == "workload"'
run ftctl trigger add syscalls:sys_enter_lseek traceoff if offset == 6
run ftctl trigger add ftctl:ksys_lseek 'stacktrace:1 if offset == 4'
hist=(ftctl trigger add ftctl:ksys_lseek 'hist:keys=offset if comm == "workload"')
if kernel_has 'plain hist triggers'; then
	run "${hist[@]}"
else
	refuses 'needs plain hist triggers \(CONFIG_HIST_TRIGGERS\)' "${hist[@]}"
fi
run ftctl trigger add ftctl:ksys_lseek 'enable_event:ftctl:ksys_lseek__return:1 if offset == 5'
run ftctl trigger list
has out '^ftctl:ksys_lseek +traceon:count=1 if offset == 3 && COMM == "workload"$'
has out '^syscalls:sys_enter_lseek +traceoff:unlimited if offset == 6$'
"$PROGRAMS/workload" seek 9
run ftctl stream --no-follow
same "$(grep -o 'offset=.*' out | paste -s)" $'offset=3\toffset=4\toffset=5'
has out '<stack trace>'
if kernel_has 'stacks past returns'; then has out '^ => do_syscall_64'; else has out '^ => ksys_lseek'; fi
if kernel_has 'plain hist triggers'; then
	has "$TRACING"/events/ftctl/ksys_lseek/hist 'Hits: 9'
	run ftctl trigger rm ftctl:ksys_lseek hist
fi

refuses 'has a trigger' ftctl probe rm ftctl:ksys_lseek
refuses 'no trigger traceoff' ftctl trigger rm ftctl:ksys_lseek traceoff
refuses 'did you mean traceon' ftctl trigger add ftctl:ksys_lseek tracon
refuses 'no field nonesuch' ftctl trigger add ftctl:ksys_lseek 'snapshot if nonesuch == 1'
refuses 'already has such a trigger' ftctl trigger add ftctl:ksys_lseek traceoff
run ftctl trigger list -f json ftctl:ksys_lseek
same "$(jq -r .kind out | sort | paste -s)" $'enable_event\tstacktrace\ttraceon'
run ftctl trigger rm ftctl:ksys_lseek
run ftctl trigger rm syscalls:sys_enter_lseek traceoff
run ftctl probe rm 'ftctl:*'
ftctl on
