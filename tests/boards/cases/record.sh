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

if [[ $arch == armhf ]]; then
	cp board.dat large.dat
	truncate -s 2G large.dat
	refuses 'too large for a 32-bit ftctl' ftctl report large.dat
fi

run ftctl record -o slow.dat --ring 64K --slow "syscall:$sleep_call" --over 200ms sched:sched_switch \
	-c './workload sleepers 1 1; ./workload sleepers 1 300; sleep 1'
run ftctl report slow.dat
has out 'the slow call'
has out 'sched_switch: .*workload'
