# Recordings: what ftctl and trace-cmd read back, interrupts, a full disk, and the flight recorder.
seek='syscalls:sys_enter_lseek offset if fd == 4294967295'
work=$PROGRAMS/workload values=$PROGRAMS/matrix/gcc-O2-bfd-pie
offsets() { ftctl report "$1" | sed -n 's/.*offset=//p'; }

# The kernel's list of names gets one with a line break in it.
run ftctl trace sched:sched_process_exit -- "$work" name $'a\nb'
run ftctl record -o own.dat "$seek" 'k:do_nanosleep mode' kr:do_nanosleep "u:$values:handle req->name if req->name ~ \"*b\"" \
	k:ksys_sync -c "$work seek 3000; sleep 0.01; $values 1 a; $values 1 b"
has err 'never fired.*kprobe:ksys_sync'
same "$(stat -c %a own.dat)" 600
same "$(offsets own.dat | md5sum)" "$(seq 3000 | md5sum)"
chmod 644 own.dat && cp "$(command -v ftctl)" .
run setpriv --reuid 65534 ./ftctl report own.dat 'k:*' 'kr:*' handle
has out '^ +sleep-.*: do_nanosleep: \(do_nanosleep\+0x0/0x[0-9a-f]+\) mode=1\(HRTIMER_MODE_REL\)$'
same "$(grep -o 'req->name=.*' out)" 'req->name="b"'
run trace-cmd report own.dat
same "$(grep -c '^ *workload-.*sys_enter_lseek' out)" 3000
run ftctl report -f chrome own.dat 'k:*' 'kr:*'
same "$(jq -c '.traceEvents[] | select(.ph == "X") | [.name, .dur >= 10000]' out)" '["do_nanosleep",true]'

# An old file stays whole until the new one is complete.
old=$(md5sum <own.dat)
refuses 'no function' ftctl record -o own.dat k:vfs_raed
start ftctl record -o own.dat "$seek"
"$work" seek 200
same "$(md5sum <own.dat)" "$old"
finish TERM
same "$(offsets own.dat | md5sum)" "$(seq 200 | md5sum)"
same "$(ftctl record -o - "$seek" -- "$work" seek 2 2>err | offsets - | paste -s)" $'1\t2'

mkdir small
mount -t tmpfs -o size=1m none small
exits 1 ftctl record -o small/full.dat "$seek" -- "$work" seek 40000
has err 'ends early.*No space left'
lacks err 'left behind'
offsets small/full.dat >kept 2>err
has err ' lost'
(($(wc -l <kept) > 5000)) || fail "only $(wc -l <kept) events were kept"
same "$(ls -A small)" full.dat
# A file that is mounted by itself is written in place, and only if all fits.
echo old >small/full.dat
touch mounted.dat
mount --bind small/full.dat mounted.dat
TMPDIR=$PWD refuses 'has no room for the recording' ftctl record -o mounted.dat "$seek" -- "$work" seek 40000
same "$(<mounted.dat) $(offsets "$(sed -n 's/.*could be saved is in //p' err)" | wc -l)" 'old 40000'
umount mounted.dat
umount small

start ftctl record -o ring.dat --ring 64K --stop 'k:ksys_sync' "$seek"
"$work" seek 9000
kill -USR1 "$capture"
await grep -q 'wrote the newest' err
same "$(offsets ring.dat 2>/dev/null | tail -n 1)" 9000
(($(offsets ring.dat 2>/dev/null | sed -n 1p) > 5000)) || fail "the ring kept old events"
"$work" seek 7
sync
wait "$capture"
same "$(offsets ring.dat.1 | paste -s)" "$(seq -s $'\t' 7)"

# Wherever a file can be written: 9p, a file that is mounted by itself, and FAT, which has no holes.
start ftctl record -o /mnt/out/nine.dat --ring 1M "$seek"
"$work" seek 300
kill -USR1 "$capture"
await grep -q 'wrote the newest' err
"$work" seek 7
finish
same "$(offsets /mnt/out/nine.dat | wc -l) $(offsets /mnt/out/nine.dat.1 | wc -l)" '300 7'
rm /mnt/out/nine.dat{,.1}
mount --bind own.dat mounted.dat
run ftctl record -o mounted.dat "$seek" -- "$work" seek 3
umount mounted.dat
same "$(offsets own.dat | paste -sd ' ')" '1 2 3'

modprobe -a loop vfat nls_cp437 nls_ascii
truncate -s 2M fat
busybox mkdosfs fat
mount -o loop -t vfat fat small
run ftctl record -o small/fat.dat "$seek" -- "$work" seek 3000
same "$(offsets small/fat.dat | md5sum)" "$(seq 3000 | md5sum)"
start ftctl record -o small/fat.dat "$seek"
until grep -q 'ends early.*No space left' err; do "$work" seek 3000; done
wait "$capture" && fail "it did not fail"
run ftctl report small/fat.dat
(($(wc -l <out) > 5000)) || fail "only $(wc -l <out) events were kept"
same "$(ls -A small)" fat.dat
umount small
