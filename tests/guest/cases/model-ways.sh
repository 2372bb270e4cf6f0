# What a command does when the kernel's own way is not to be had, or not wanted.
work=$PROGRAMS/workload
without() { FTCTL_WITHOUT=${FTCTL_WITHOUT:-},$1 "${@:2}"; }

# In user space, a system call's argument has its true width, and one event serves two filters, with no eprobe.
run without hist,synth,eprobe ftctl count -v -f json 'syscall:lseek if offset <= 3' 'syscall:lseek if offset >= 3' \
	--by fd,comm -- "$work" seek 4
has err 'user space: FTCTL_WITHOUT takes away hist triggers'
has err 'reading through tracepoints by kprobes'
same "$(rows)" 'key:{fd:4294967295,comm:workload},count:5'

# The reader orders a signed argument, and gives a field another type.
run without eprobe ftctl count -f json 'syscall:lseek if offset < 2' --by fd:s32,low=offset:u8 -- "$work" offsets -1 1 2 255
same "$(rows)" 'key:{fd:-1,low:1},count:1 key:{fd:-1,low:255},count:1'
run without eprobe ftctl count kmem:kmalloc --by call_site:symbol -- "$work" open 3 /dev/null
has out '^ *[0-9]+  [a-z_]+\+0x[0-9a-f]+'

# One event ends a span and starts the next.
run without eprobe ftctl latency -v -f json --from 'syscall:lseek id=whence if offset < 4' --to 'syscall:lseek id=whence if offset > 1' \
	--key id --by offset -a -- "$work" seek 5
if kernel_has 'hist triggers'; then has err 'user space: one event is both'; fi
same "$(events '[.key.offset, .count]' | tr ' ' '\n' | sort | paste -sd ' ')" '[1,1] [2,1] [3,1]'

# The scheduler's events are about the command also while another task runs.
run without eprobe ftctl count -f json 'sched:sched_switch if next_comm == "workload"' --by comm -- "$work" sleepers 1 50
has out '"comm":"[a-z]'
lacks out '"comm":null'

# What has no other way is refused before anything is armed.
refuses 'a recording of .* needs eprobes \(CONFIG_PROBE_EVENTS.*which FTCTL_WITHOUT' without eprobe ftctl record 'sched:sched_switch comm'
lacks err '^Tracing'
refuses 'reading .* at timer:hrtimer_start needs eprobes' without eprobe ftctl trace 'timer:hrtimer_start +0(function):u8'
lacks err '^Tracing'

# Each event of a glob opens the window, also where the tasks are limited in another instance.
run ftctl objtrace -f json --start 'syscalls:sys_enter_read*' --only vfs_read 'k:vfs_read if count == 7' 'file->f_pos' -- "$work" read /dev/zero 7
same "$(grep -c '"func":"vfs_read"' out)" 3

# A larger buffer does not help a script's oversized record.
run ftctl run -q -c "$work open 3 /$(printf 'x%.0s' {1..4090})" -e 't:syscalls:sys_enter_openat /comm == "workload"/ { print(str(args.filename)) }'
has err '[0-9] events?, 3 lost$'
has err '3 events were too large'

# One event with two filters, where the kernel could sum only the first.
run without eprobe ftctl count -f json 'syscalls:sys_exit_lseek if ret < 0' 'syscalls:sys_exit_lseek if ret >= 0' -- "$work" seek 10
same "$(events .count)" 10

# A return probe sees the task as it is then. A new task's first exit has its pid and its name.
run without hist ftctl run -q -e 'ur:libc:setresuid { printf("uid %d\n", uid); }' -c 'setpriv --reuid 7 true'
has out '^uid 7$'
run without eprobe ftctl run -q -e 't:syscalls:sys_exit_clone /args.ret == 0/ { @[pid == tid] = count() }' -c "$work seek 1 & wait"
has out '^@\[1\]: '
lacks out '^@\[0\]'
run without eprobe ftctl count -f json 'syscalls:sys_exit_clone if ret == 0' --by comm -c '(exit) & wait'
lacks out '"comm":null'
has out '"count":1}'
