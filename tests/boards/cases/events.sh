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

run ftctl trace -f json syscall:read 'syscall:lseek pid uid' -- "$work" seek 1
has out '"fields":\{"pid":[0-9]+,"uid":0}'

((word == 32)) || exit 0
refuses 'records the wrong registers' ftctl trace 'syscall:pread64 pos'
run ftctl trace -f json syscall:ftruncate64 -- truncate -s 5 short
has out '"fields":\{"fd":3,"length":null}'
