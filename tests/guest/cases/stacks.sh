# Stacks start at the probed place, and have names after the process is gone.
addresses_randomise
cp "$PROGRAMS/nested" .

run ftctl trace -f json --kstack k:do_nanosleep kr:do_nanosleep 'timer:hrtimer_start comm' -- ./nested 1
has out '"kprobe:do_nanosleep".*"kstack":\["do_nanosleep","hrtimer_nanosleep",.*"do_syscall_64"'
if kernel_has 'stacks past returns'; then
	has out '"kretprobe:do_nanosleep".*"kstack":\["hrtimer_nanosleep",.*"do_syscall_64"'
else
	has out '"kretprobe:do_nanosleep".*"kstack":\["hrtimer_nanosleep","\[cut\]"\]'
fi
has out '"kstack":\["(enqueue_hrtimer|__hrtimer_start_range_ns|hrtimer_start_range_ns)"'
# An interrupt can land in a probe's handler.
grep -v 'sysvec_' out >calm
lacks calm 'kernel_stack|"kstack":\[[^]]*(probe|trace_event)'

run ftctl trace -f json --kstack u:./nested:leaf ur:./nested:leaf -- ./nested 1
same "$(events .kstack)" '[] []'

run ftctl record -o user.dat --ustack u:./nested:leaf -- sh -c './nested 2; ./nested 12'
has err '^ftctl: 14 events'
rm nested
run ftctl report -f json user.dat
has out '"ustack":\["leaf","descend","descend","main","(__libc_start_call_main|libc.so.6\+0x[0-9a-f]+)"'
has out '"ustack":\["leaf"(,"descend"){12},"main",[^]]*"_start"\]'
run ftctl count --input user.dat u:leaf --by ustack -f folded
has out '^_start;.*;main;(descend;){12}leaf 1$'

# Here the probe does not name the program, which has ended when its events are read.
run ftctl count -f folded --by comm,ustack,kstack syscalls:sys_enter_lseek -- "$PROGRAMS/workload" seek 3
has out '^workload;.*lseek(64)?;entry_SYSCALL_64_after_hwframe;do_syscall_64(;[a-z_.0-9]+)* 3$'

run ftctl trace -f svg k:do_sys_openat2 -- "$PROGRAMS/workload" name '<b>&;"'
has out '<title>&#60;b&#62;&#38;\\x3b&#34;: 1 events, 100.00%</title>'
has out '>do_sys_openat2</text>'
