# It survives faults, and tells the truth. Full disks and commands that fail are in other cases.
work=$PROGRAMS/workload seek='syscalls:sys_enter_lseek offset if fd == 4294967295'
before=$(state_print)

# A reader that has stalled cannot hold up Ctrl-C, and one that is slow can be left.
mkfifo pipe
exec {stalled}<>pipe
start ftctl trace -o pipe "$seek"
"$work" seek 3000
kill -INT "$capture"
wait "$capture" && fail "it did not fail"
has err '^Stopping'
has err 'nothing reads pipe'
exec {stalled}<&-
# It starts no program, which in a busy guest can take as long as ftctl waits.
mkfifo idle
while IFS= read -r -N 4096 part || [[ $part ]]; do
	printf %s "$part"
	[[ -e hurry ]] || read -r -t 0.1 <>idle || true
done <pipe >slow &
start ftctl trace -o pipe "$seek"
"$work" seek 20000
kill -INT "$capture"
await grep -q 'Another Ctrl-C' err
kill -INT "$capture"
: >hurry
wait
has err 'dropped the last [0-9]+ events, as asked'
same "$(($(grep -c offset= slow) + $(sed -En 's/.* ([0-9]+) lost.*/\1/p' err)))" 20000

# Standard output that is closed is not taken by another file.
exits 1 sh -c "ftctl trace '$seek' -- $work seek 1 >&-"
has err 'cannot write to standard output'
refuses 'was added all the same' sh -c 'ftctl probe add k:ksys_sync >/dev/full'
run ftctl probe rm ftctl:ksys_sync

# A target that execs is still followed, and a CPU may come and go.
mkfifo go
sh -c "read x <go; $work seek 1; exec $work seek 2" &
start ftctl trace -f json -p $! "$seek"
echo >go
wait "$capture"
same "$(events .fields.offset)" '1 1 2'
echo 0 >/sys/devices/system/cpu/cpu1/online
start ftctl trace -f json --fail-on-loss "$seek"
"$work" seek 2
echo 1 >/sys/devices/system/cpu/cpu1/online
"$work" seek 100
echo 0 >/sys/devices/system/cpu/cpu1/online
finish
echo 1 >/sys/devices/system/cpu/cpu1/online
has out '"cpu":1'
has out '"summary","events":102,"lost":0}'

# With a module, the kernel empties the buffers that had its events.
modprobe dummy
modprobe nbd nbds_max=0
start ftctl trace -f json --fail-on-loss "$seek" nbd:nbd_send_request k:dummy:dummy_xmit
"$work" seek 2
await grep -q offset out
rmmod dummy nbd
await grep -q 'gone with a module: nbd:nbd_send_request' err
"$work" seek 1
kill -INT "$capture"
status=0
wait "$capture" || status=$?
same $status 3
has err 'the buffer was emptied'
same "$(events .fields.offset)" '1 2 1'

# Out of memory while it traces: when ftctl has exited, all is gone, and the command has been ended.
status=0
(ulimit -v 100000 && exec ftctl run -o unfinished -c 'sleep 1234' -e 'k:ksys_lseek { @seeks = count(); }
	BEGIN { printf("begun\n"); } interval:ms:200 { for $i : 0..9000000 { @m[$i, "'"$(printf %04000d 0)"'"] = 1; } }') >out 2>err || status=$?
same "$status $(state_print)" "1 $before"
has err '^Tracing'
has err '^ftctl: out of memory$'
[[ ! -e unfinished ]] || fail 'a part of the output is left'
await eval '! pgrep -fx "sleep 1234"'

# Too few descriptors, at each point where they can run out.
for limit in {5..14}; do
	status=0
	(ulimit -n "$limit" && exec ftctl trace -f json "$seek" -- "$work" seek 1) >out 2>err || status=$?
	((status)) || break
	has err 'Too many open files'
	same "$limit $status $(state_print)" "$limit 1 $before"
done
((limit > 5)) || fail "the descriptors never ran out"
same "$status $(events .fields.offset)" '0 1'

# Memory that the kernel cannot spare.
mkdir ballast
mount -t tmpfs -o size=2g none ballast
fallocate -l 1400M ballast/file
refuses 'Cannot allocate memory' ftctl trace -b 400M "$seek"
has err 'choose a smaller one with -b'
umount ballast

refuses 'remount,rw' unshare -m sh -c "mount -o remount,bind,ro $TRACING; ftctl trace k:vfs_read"
run unshare -m sh -c "umount $TRACING; mount -t debugfs none /sys/kernel/debug; ftctl trace -f json '$seek' -- $work seek 2"
same "$(events .fields.offset)" '1 2'

# In a pid namespace it still leaves out its own writes.
run unshare -pf --mount-proc ftctl trace -f json -a 'syscalls:sys_enter_write if comm == "ftctl"' "$seek" -c "$work seek 1; sleep 0.5"
same "$(events .event)" '"syscalls:sys_enter_lseek"'
refuses 'pid namespace' unshare -pf --mount-proc ftctl trace -p 1 "$seek"

# The events' clock is the host's, which a time namespace may hide.
refuses 'time namespace' unshare -Tf --monotonic=-5 ftctl trace "$seek"
run unshare -Tf --boottime=5 ftctl trace -f json "$seek" -- "$work" seek 2
same "$(events .fields.offset)" '1 2'

# With these switches off, the kernel takes a probe and never runs it.
# switched_off FILE [LINE...]: these are refused, as are all that arm a kprobe, and the rest works.
switched_off() {
	local line words name=$1
	for line in "${@:2}" 'count -d 1ms k:ksys_lseek' 'probe add kr:ksys_lseek' \
		'probe enable ftctl:ksys_sync' 'trigger add ftctl:ksys_sync stacktrace' 'trace -d 1ms ftctl:ksys_sync' \
		'trigger add syscalls:sys_enter_sync enable_event:ftctl:ksys_sync'; do
		read -ra words <<<"$line"
		refuses "$name is 0" ftctl "${words[@]}"
	done
	run ftctl doctor
	has out "^NO +switches .*$name is 0"
	run ftctl trace -f json "$seek" u:libc:mkdir -- "$work" seek 2
	same "$(events .fields.offset)" '1 2'
}
run ftctl probe add k:ksys_sync
# The newest kernels refuse to switch the first one off.
if echo 0 2>/dev/null >/proc/sys/kernel/ftrace_enabled; then
	switched_off /proc/sys/kernel/ftrace_enabled 'trace -d 1ms func:ksys_lseek'
	run ftctl probe rm ftctl:ksys_sync
	echo 1 >/proc/sys/kernel/ftrace_enabled
	run ftctl probe add k:ksys_sync
fi
mount -t debugfs none /sys/kernel/debug
echo 0 >/sys/kernel/debug/kprobes/enabled
switched_off /sys/kernel/debug/kprobes/enabled
echo 1 >/sys/kernel/debug/kprobes/enabled
run ftctl probe rm ftctl:ksys_sync
umount -l /sys/kernel/debug

# An old file is replaced only by a capture that has begun, but then even by nothing.
echo old >file
refuses 'cannot run' ftctl run -o file -e 'k:ksys_sync { @ = count() }' -c ./file
same "$(<file)" old
refuses 'cannot run' ftctl trace -o new "$seek" -- ./file
[[ ! -e new ]] || fail "an empty file was left"
run ftctl trace -o file "$seek" -- true
same "$(wc -c <file)" 0

# A user whose group may use tracefs can have lasting probes and read them, but no instance.
cp "$(command -v ftctl)" .
member() { setpriv --reuid 65534 --regid 77 --clear-groups ./ftctl "$@"; }
# With this capability, any user can capture. What the kernel could not count is said to them too.
capable=(setpriv --reuid 65534 --regid 65534 --clear-groups '--'{inh,ambient}'-caps=+dac_override,+syslog')
run "${capable[@]}" ./ftctl trace 'r1 do_nanosleep' -- "$work" sleepers 4 2000
has err 'probes could not run'
mount -o remount,gid=77,mode=770 "$TRACING"
chmod g+w "$TRACING"/{instances,dynamic_events,tracing_on}
refuses 'only root write to a new instance' member trace k:ksys_lseek
run member probe add k:ksys_lseek
ftctl probe enable ftctl:ksys_lseek
"$work" seek 2
run member stream --no-follow -f json
same "$(events 'select(.comm == "workload") | .fields.offset')" '1 2'
ftctl probe rm ftctl:ksys_lseek
chmod g-w "$TRACING"/{instances,dynamic_events,tracing_on}
mount -o remount,gid=0,mode=700 "$TRACING"
