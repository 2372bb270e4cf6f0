# latency, with sleeps of a known length and a known number of writes.
work=$PROGRAMS/workload
least() { grep -Eo '"buckets":\[\{"min":[0-9]+' out | grep -Eo '[0-9]+$' | paste -sd ' '; }

run ftctl latency -v -f json k:do_nanosleep --by comm -- "$work" sleepers 40 600
has_summed
has out '"key":\{"comm":"workload"},"unit":"ns".*\],"count":40,'
has out '"events":40,"lost":0}'
same "$(least)" 536870912

run ftctl latency -f json syscall:clock_nanosleep --over 250ms --by ret -- sh -c '"$0" sleepers 3 1; "$0" sleepers 2 300' "$work"
same "$(grep -Ec '"type":"slow".*"duration":[3-9][0-9]{8},"fields":\{"ret":0}' out)" 2
has out '"key":\{"ret":0}.*\],"count":5,'

# Each level of a recursion has its own time: 40, 80 and 120 ms.
for place in '' --user-space; do
	run ftctl latency -v $place "u:$PROGRAMS/nested:descend depth" --over 1ms -- "$PROGRAMS/nested" 3
	has_summed $place
	same "$(awk '/ ms / {split($NF, depth, "="); print depth[2], ($(NF - 2) >= 40 * depth[2])}' out | paste -sd ' ')" '1 1 2 1 3 1'
	has out '^count 3, mean '
done

# The end comes in an interrupt, outside the command.
dd if=/dev/zero of=/mnt/disk/file bs=4k count=20 conv=fsync status=none
span=(--from 'block:block_rq_issue if bytes == 4096' --to block:block_rq_complete --key 'dev,sector')
for place in '' --user-space; do
	run ftctl latency -v $place -f json "${span[@]}" --by rwbs -- "$work" write 20 /mnt/disk/file
	has_summed $place
	has out '"key":\{"rwbs":"WS"}.*\],"count":20,'
done
run ftctl latency -v -f json k:blk_update_request -a -- "$work" write 20 /mnt/disk/file
has out '\],"count":2[0-9],'
lacks err 'found no end'

run ftctl record -o spans.dat block:block_rq_issue block:block_rq_complete 'syscalls:*_write' -a -- "$work" write 20 /mnt/disk/file
run ftctl latency -f json --input spans.dat "${span[@]}" --by comm
has out '"comm":"workload".*\],"count":20,'
run ftctl latency -f json --input spans.dat 'syscall:write if count == 4096'
has out '\],"count":20,'

refuses 'no field bytes in --to' ftctl latency --input spans.dat "${span[@]}" --key bytes
