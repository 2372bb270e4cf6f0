# Every kind of probe in one stream, in order, as JSON and as text.
addresses_randomise
cp "$PROGRAMS/app" .
probes=(sched:sched_process_exec 'k:do_sys_openat2 filename if filename ~ "*libc*"'
	u:./app:main usdt:./app:test_app:test_probe ur:./app:main)
run ftctl trace -f json "${probes[@]}" -- ./app 1000 -7
same "$(events .event)" '"sched:sched_process_exec" "kprobe:do_sys_openat2" "uprobe:main" "usdt:test_app:test_probe" "uretprobe:main"'
same "$(events '.fields | .filename // .count // .retval // .')" \
	'"./app" "/lib/x86_64-linux-gnu/libc.so.6" 3 {"arg1":1000,"arg2":-7} 0'
same "$(events .comm)" '"app" "app" "app" "app" "app"'
same "$(tail -n 1 out)" '{"type":"summary","events":5,"lost":0}'

run ftctl trace "${probes[@]}" kr:do_sys_openat2 syscalls:sys_enter_exit_group -- ./app 1000 -7
has out '^ +app-[0-9]+ +\[00[01]\] ..... +[0-9]+\.[0-9]{6}: sched_process_exec: filename=./app pid='
has out ': do_sys_openat2: \(do_sys_openat2\+0x0/0x[0-9a-f]+\) filename="/lib/'
has out ': do_sys_openat2: \(__x64_sys_openat\+0x[0-9a-f/x]+ <- do_sys_openat2\) retval=3$'
has out '\] \.\.\.\.\. .*: test_probe: \(0x[0-9a-f]+\) arg1=1000 arg2=-7$'
has out ': sys_exit_group\(error_code: 0\)$'

# The kernel's own syntax, the long prefixes, a glob, and the function tracer.
offset=$(ftctl usdt list -f json app | jq -r .offset)
run ftctl trace -f json "p:mine ./app:$offset n=-12(%bp):s32" 'p ksys_lseek $arg2:u64' \
	'kretprobe:ksys_lsee? retval' tracepoint:syscalls/sys_exit_lseek -c "./app 1 5; $PROGRAMS/workload seek 1"
same "$(events '.fields | del(.__syscall_nr)')" '{"n":5} {"arg1":1} {"retval":-9} {"ret":-9}'
run ftctl trace 'func:ksys_lsee*' -- "$PROGRAMS/workload" seek 2
same "$(grep -c ': ksys_lseek <-' out)" 2
