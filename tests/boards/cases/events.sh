# Tracepoints and system calls, with numbers that are wider than a register of armhf.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"

run ftctl trace -f json 'syscall:openat dfd filename flags if dfd == -100' 'syscalls:sys_exit_openat ret if ret < 0' -- "$work" open 1 /nowhere
same "$(events '[.fields[]]')" '[-100,"/nowhere",0] [-2]'

# By now the clock has passed 2^32 ns.
await test "$(cut -d. -f1 /proc/uptime)" -gt 5
run ftctl trace -f json 'timer:hrtimer_start expires comm' -- "$work" nap 1
same "$(jq -s 'map(.fields.expires // empty) | length > 0 and min > 4294967296' out)" true
run ftctl count -f json timer:hrtimer_start --by comm,expires -- "$work" nap 1
same "$(jq -s 'map(.key.expires // empty) | length > 0 and min > 4294967296' out)" true

run ftctl trace -f json 'syscall:read pid cgroup' -- "$work" read /dev/zero 1
has out '"tid":([0-9]+),.*"fields":\{"pid":\1,"cgroup":"/"}'
if kernel_has BTF && kernel_has kprobes; then
	run ftctl trace -f json 'syscall:read uid' -- setpriv --reuid 7 "$work" read /dev/zero 1
	has out '"comm":"workload",.*"fields":\{"uid":7}'
else
	refuses 'uid needs a kprobe' ftctl trace 'syscall:read uid' -- true
fi

((word == 32)) || exit 0
refuses 'records the wrong registers' ftctl trace 'syscall:pread64 pos'
run ftctl trace -f json syscall:ftruncate64 -- truncate -s 5 short
has out '"fields":\{"fd":3,"length":null}'
