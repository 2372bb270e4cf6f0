# The latency of a system call and of a recursion, and a count.
work=$PROGRAMS/workload
run ftctl latency -v -f json syscall:clock_nanosleep --by comm -- "$work" sleepers 3 600
has err 'summing in the kernel'
has out '"key":\{"comm":"workload"},"unit":"ns".*"buckets":\[\{"min":536870912,.*\],"count":3,'

# Calls are paired by the stack pointer, which a return leaves as the call found it.
for place in -v --user-space; do
	run ftctl latency $place "u:$PROGRAMS/nested:descend depth" --over 1ms -- "$PROGRAMS/nested" 3
	same "$(awk '/ ms / {split($NF, depth, "="); print depth[2], ($(NF - 2) >= 40 * depth[2])}' out | paste -sd ' ')" '1 1 2 1 3 1'
done

run ftctl count -f json k:vfs_read --by 'comm,count' -- "$work" read /dev/zero 100
same "$(rows)" 'key:{comm:workload,count:100},count:3'
