# It touches nothing of anyone else's, and says what others do to it.
work=$PROGRAMS/workload seek='syscalls:sys_enter_lseek offset if fd == 4294967295'
echo 'p:theirs/seek ksys_lseek offset=$arg2' >>"$TRACING/dynamic_events"
echo 'comm == "workload"' >"$TRACING/events/theirs/seek/filter"
echo 1 >"$TRACING/events/theirs/seek/enable"

captures=()
for n in {1..8}; do
	ftctl trace -f json -b 64K "k:ksys_lseek offset if comm == \"workload\" && offset <= $n" >"out$n" 2>"err$n" &
	captures+=($!)
done
for n in {1..8}; do await grep -q ^Tracing "err$n"; done
trace-cmd start -B theirs -e syscalls:sys_enter_lseek -f 'fd == 4294967295'
run ftctl clean --all
same "$(<out)" ''
perf stat -x, -o perf -e theirs:seek -- "$work" seek 20
kill -INT "${captures[@]}"
for n in {1..8}; do
	wait "${captures[n - 1]}"
	same "$(grep -o '"offset":[0-9]*' "out$n" | cut -d: -f2)" "$(seq "$n")"
	lacks "err$n" 'ftctl:'
done
has perf '^20,,theirs:seek'
same "$(grep -c ' seek: ' "$TRACING/trace") $(grep -c sys_lseek "$TRACING/instances/theirs/trace")" '20 20'
rmdir "$TRACING/instances/theirs"
# Those tools mount it unasked.
! mountpoint -q /sys/kernel/debug || umount -l /sys/kernel/debug
echo 0 >"$TRACING/events/theirs/seek/enable"
echo '-:theirs/seek' >>"$TRACING/dynamic_events"

own() { echo "$TRACING"/instances/ftctl_????????; }

# Somebody disables one of its events, reads from its buffer, and then stops it.
start ftctl trace -f json "$seek" sched:sched_process_fork
echo 0 >"$(own)/events/sched/sched_process_fork/enable"
await grep -q 'disabled by another program.*: sched:sched_process_fork$' err
kill -STOP "$capture"
"$work" seek 5
same "$(timeout 1 cat "$(own)/trace_pipe" | grep -c lseek)" 5
echo 0 >"$(own)/tracing_on"
kill -CONT "$capture"
wait "$capture" && fail "it did not fail"
has err 'another program read [0-9]+ events out of'
has err 'another program switched its recording off'
has out '"type":"summary".*"lost":[5-9]'

# Somebody removes its probe.
start ftctl trace k:ksys_sync
echo 0 >"$(own)/events/enable"
: >"$TRACING/kprobe_events"
wait "$capture" && fail "it did not fail"
has err 'none of its events is left'
lacks err 'left behind'

# Somebody enables its probe at the top level. That stays so, and so do their events.
start ftctl trace k:ksys_lseek
group=$(basename "$(own)")
echo 1 >"$TRACING/events/$group/enable"
"$work" seek 2
kill -INT "$capture"
wait "$capture" && fail "it did not fail"
has err 'another program enabled .* at the top level'
has err 'left behind in dynamic_events'
has "$TRACING/trace" workload
same "$(ls "$TRACING/instances")" ''
echo 0 >"$TRACING/events/$group/enable"
run ftctl clean
same "$(<out)" "$group"
has err 'the top-level buffer holds [0-9]+ unread events, and the kernel empties it'

# If it was only for a moment, the removal empties their buffer, and ftctl says so first.
start ftctl trace k:ksys_lseek
kill -STOP "$capture"
echo 1 >"$TRACING/events/$(basename "$(own)")/enable"
"$work" seek 2
echo 0 >"$TRACING/events/enable"
kill -CONT "$capture"
finish
has err 'the top-level buffer holds [0-9]+ events, and removing'

# Writes to trace_marker are no sign of that, whatever the buffer held before.
echo 1 >"$TRACING/events/syscalls/sys_enter_lseek/enable"
"$work" seek 2
echo 0 >"$TRACING/events/enable"
start ftctl trace k:ksys_lseek
echo hello >"$TRACING/trace_marker"
cat <<<$'two\nlines' >"$TRACING/trace_marker"
finish
lacks err 'top-level'
has "$TRACING/trace" 'sys_lseek'
has "$TRACING/trace" 'hello'

# A capture holds a lasting probe. A removal names it, and every buffer that it may empty.
run ftctl probe add --enable --instance disk k:ksys_lseek
"$work" seek 2
start ftctl trace ftctl:ksys_lseek k:ksys_sync
mv err its-err
holder="ftctl:ksys_lseek is in use by the capture $(basename "$(own)") \(pid $capture\)"
run ftctl probe list
has out '^ftctl_[0-9a-f]{8}:ksys_sync_[0-9a-f]{8} +kprobe +capture '
refuses "$holder" ftctl probe rm --instance disk ftctl:ksys_lseek
run ftctl probe add k:ksys_dup3
refuses "$holder" ftctl clean --all
same "$(<out) $(<"$TRACING/instances/disk/set_event")" 'ftctl:ksys_dup3 ftctl:ksys_lseek'
lacks err busy
has err 'the buffer of the instance disk holds'
finish
run ftctl probe rm --instance disk ftctl:ksys_lseek
has err 'the top-level buffer holds'
rmdir "$TRACING/instances/disk"
