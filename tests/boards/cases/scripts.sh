# Scripts: the task's fields, arguments beyond the registers, and the built-in tools.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
cp "$PROGRAMS"/{workload,calls-O0} .
run ftctl run -q -c './workload sleepers 2 1' -e "tracepoint:syscalls:sys_enter_$sleep_call { @[comm, pid == cpid, tid == cpid] = count(); }"
has out '^@\[workload, 1, 0\]: 2$'

# The ninth and the tenth are on the stack of every processor.
stacked=$((word == 64 ? 0 : 4))
run ftctl run -q -c ./calls-O0 -e "uprobe:./calls-O0:many {
	printf(\"got %s %d %d %d %d %d\n\", comm, pid == cpid, arg7, arg8, sarg$stacked, (int32)sarg$((stacked + 1))); }"
has out '^got calls-O0 1 8 9 9 -1$'

run ftctl run -q -c 'env true one two' -e 'tracepoint:syscalls:sys_enter_execve { join(args.argv); }
	END { @h = hist(0x7fffffffffffffff); @l = lhist(-5, -10, 10, 4); }'
has out '^true one two$'
lacks err ', [1-9][0-9]* lost'
has out '^\[4E, 8E\) +1 '
has out '^\[-6, -2\) +1 '

run ftctl run runqlat -c './workload sleepers 2 1'
has out '^\[[0-9K]+, [0-9K]+\) +[1-9]'
run ftctl run irqcount -c 'dd if=/dev/zero of=/mnt/disk/synced count=1 conv=fsync'
has out '^@interrupts\[[0-9]+, virtio.*\]: [1-9]'

needs kprobes ftctl run opensnoop -c true
run ftctl run opensnoop -c './workload open 2 /nowhere'
same "$(grep -Ec '^ +[0-9]+ workload +-1 +2 /nowhere$' out)" 2
run ftctl run synctiming -c 'sync; sync; sync'
has out ': two syncs, '

kernel_has BTF || { refuses 'no BTF' ftctl run execsnoop && exit; }
run ftctl run -q -c './workload sleepers 2 1' -e 'kprobe:do_nanosleep { @[comm, username, pid == cpid] = count(); }'
has out '^@\[workload, root, 1\]: 2$'
