# Every change to tracefs fails in turn.
echo 'p:theirs/open do_sys_openat2 name=$arg2' >>"$TRACING/dynamic_events"
# shellcheck source=tests/guest/faults.sh
source "$TESTS/guest/faults.sh"
for plan in trace objtrace latency script probe trigger graph; do refusals $plan 1; done
echo '-:theirs/open' >>"$TRACING/dynamic_events"
