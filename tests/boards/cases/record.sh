# Leaves a recording, and what the board prints of it, for tests/boards/run to compare.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
cp "$PROGRAMS"/{workload,nested,matrix/gcc-O2-bfd-pie} .
functions=()
! kernel_has kprobes || functions=('k:vfs_read arg3:u32 at=+0(arg4):s64')
run ftctl record -o board.dat --kstack "${functions[@]}" syscalls:sys_enter_close sched:sched_switch \
	'u:./gcc-O2-bfd-pie:handle req->name req->tag' 'usdt:./gcc-O2-bfd-pie:numbers arg4' \
	-c './workload read /dev/zero 77; ./workload open 100 /nowhere; ./gcc-O2-bfd-pie -1 café'
has err ' 0 lost'
cp board.dat /mnt/out/
for format in text json; do
	ftctl report -f $format board.dat >/mnt/out/board.$format
done
same "$(grep -c 'sys_close(fd: \(-1\|f\{8,16\}\))' /mnt/out/board.text)" 100
has /mnt/out/board.text 'req->name="café" req->tag="abcd"$'
has /mnt/out/board.text ' arg4=18446744073709551615$'

run ftctl record -o packed.dat --compress 'syscall:close' -- ./workload open 3000 /nowhere
run ftctl report packed.dat
(($(grep -c 'sys_close(' out) >= 3000)) || fail 'the compressed recording is short'

# Files that no 32-bit program can map. The one CPU's pages move up by 4 GiB.
if [[ $arch == armhf ]]; then
	cp out packed.text
	list=$(($(grep -abo flyrecord board.dat | tail -n 1 | cut -d: -f1) + 10))
	head -c $((list + 512)) board.dat >large.dat
	printf '\1' | dd of=large.dat bs=1 seek=$((list + 4)) conv=notrunc status=none
	dd if=board.dat of=large.dat bs=1M seek=4096 status=none
	run ftctl report large.dat
	cmp out /mnt/out/board.text || fail 'the large recording is misread'
	# A section of 4 GiB, of an unknown kind, and a last one that is cut.
	printf 'zz\0\0\0\0\0\0\0\0\0\0\1\0\0\0' >>packed.dat
	truncate -s +4G packed.dat
	size=$(stat -c %s packed.dat)
	printf zz >>packed.dat
	refuses "damaged: the section at byte $size is cut short\$" ftctl report packed.dat
	cmp out packed.text || fail 'the large compressed recording is misread'
fi

run ftctl record -o slow.dat --ring 64K --slow "syscall:$sleep_call" --over 200ms sched:sched_switch \
	-c './workload sleepers 1 1; ./workload sleepers 1 300; sleep 1'
run ftctl report slow.dat
has out 'the slow call'
has out 'sched_switch: .*workload'
