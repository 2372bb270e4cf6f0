# It leaves nothing behind. ./dev soak refuses every write, and kills 200 times.
# shellcheck source=tests/guest/faults.sh
source "$TESTS/guest/faults.sh"
refusals trace 6
refusals latency 9
refusals probe 2
kills latency 3 1

# The kernel would warn if the process that makes an instance were killed.
faulted trace FAULT_AT=1 FAULT_KILL_US=0
same $status 137
await helpers_have_ended
is_as_before || fail "an instance is left"

# A crash, and a signal to the whole job.
start ftctl trace k:ksys_sync
same "$(pgrep -f '^ftctl') $(pidof ftctl)" "$capture $capture"
pkill -SEGV ftctl
await is_as_before
start setsid ftctl trace graph:ksys_sync
kill -KILL -- "-$capture"
await is_as_before

# If the guardian dies too, the next capture cleans up. It spares a dry run that somebody pasted.
start ftctl latency k:ksys_sync
kill_with_guardian
ftctl trace --dry-run k:ksys_lseek | sh -e
run ftctl trace -d 1ms sched:sched_process_exec
has err '^ftctl: removing what the dead capture ftctl_[0-9a-f]{8} left$'
[[ $(echo "$TRACING"/instances/*) =~ ^$TRACING/instances/(ftctl_0000[0-9a-f]{4})$ ]] || fail "other instances are there"
pasted=${BASH_REMATCH[1]}
run ftctl clean
same "$(<out)" "$pasted"
helpers_have_ended || fail "a guardian outlived its capture"

# --all takes what is in ftctl's own group, with all that uses it, and no more.
echo 'p:theirs/open do_sys_openat2 name=$arg2' >>"$TRACING/dynamic_events"
echo 'traceoff:1 if pid == 1' >>"$TRACING/events/sched/sched_process_exit/trigger"
run ftctl probe add --enable --instance disk k:ksys_sync
echo 'stacktrace' >>"$TRACING/events/ftctl/ksys_sync/trigger"
echo 'enable_event:ftctl:ksys_sync' >>"$TRACING/events/sched/sched_process_exit/trigger"
run ftctl trigger add theirs:open 'objtrace:0(name):u32:1 if comm == "none"'
run ftctl clean
same "$(<out)" ''
run ftctl clean --all
has out '^ftctl:ksys_sync$'
same "$(<"$TRACING/dynamic_events")" 'p:theirs/open do_sys_openat2 name=$arg2'
same "$(grep -v '^#' "$TRACING/events/sched/sched_process_exit/trigger")" 'traceoff:count=1 if pid == 1'
echo '!traceoff' >>"$TRACING/events/sched/sched_process_exit/trigger"
echo '-:theirs/open' >>"$TRACING/dynamic_events"
rmdir "$TRACING/instances/disk"
