# The latency of a system call and of a recursion, a histogram and a count.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"

run ftctl latency -v -f json "syscall:$sleep_call" --by comm -- "$work" sleepers 3 600
has_summed
has out '"key":\{"comm":"workload"},"unit":"ns".*"buckets":\[\{"min":536870912,.*\],"count":3,'

# Calls are paired by the stack pointer, which a return leaves as the call found it.
for place in -v --user-space; do
	run ftctl latency $place "u:$PROGRAMS/nested:descend depth" --over 1ms -- "$PROGRAMS/nested" 3
	same "$(awk '/ ms / {split($NF, depth, "="); print depth[2], ($(NF - 2) >= 40 * depth[2])}' out | paste -sd ' ')" '1 1 2 1 3 1'
	run ftctl hist $place -f json "u:$PROGRAMS/calls-O2:wide" big -- "$PROGRAMS/calls-O2"
	has out '"buckets":\[\{"min":-17179869183,"max":-8589934592,"count":1}\],"count":1,"mean":-12884901895,'
done

kernel_has kprobes || exit 0
run ftctl count -f json k:vfs_read --by 'comm,n=arg3:u32' -- "$work" read /dev/zero 100
same "$(rows)" 'key:{comm:workload,n:100},count:3'
for place in -v --user-space; do
	run ftctl latency $place -f json k:do_nanosleep -- "$work" sleepers 3 600
	has out '"buckets":\[\{"min":536870912,.*\],"count":3,'
done
# The sleeps overlap, and each ends in its own task.
run ftctl latency -f json --from k:do_nanosleep --to "syscalls:sys_exit_$sleep_call" -- "$work" sleepers 3 600
has out '"buckets":\[\{"min":536870912,.*\],"count":3,'
