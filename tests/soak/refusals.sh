# Every change to tracefs fails in turn.
# shellcheck source=tests/guest/faults.sh
source "$TESTS/guest/faults.sh"
for plan in trace objtrace latency graph script probe trigger; do refusals $plan 1; done
