# What make-traces and the guest case `released` both do, so that their results can be compared.
export job='./workload seek 2; ./workload open 1 ""; ./workload open 1 /dev/null; ./values -3 text >/dev/null'

# Of JSON lines, these keep what is the same in every boot and on every kernel.
probes_summary() { jq -c 'select(.fields) | [.event, (.fields | if .stack then .stack |= length else . end)]'; }
objtrace_summary() { jq -c 'select(.comm == "workload") | [.func, .id, .fields]'; }
