# Refused writes and kills, for the quick cases and for ./dev soak.
declare -A plans=(
	[trace]="trace -f json -d 200ms --stop k:ksys_sync -p $$ k:ksys_lseek syscalls:sys_enter_mkdir"
	[objtrace]="objtrace -f json -d 200ms --only vfs_llseek -p $$ k:vfs_llseek file->f_pos"
	[latency]="latency -f json -d 200ms syscall:mkdir --by comm"
	[graph]="trace -f json -d 200ms --depth 2 -p $$ graph:ksys_sync"
	[script]="run -f json -d 200ms opensnoop"
	[probe]="probe add --enable --instance disk k:ksys_lseek offset if fd == 7"
	[trigger]="trigger add theirs:open objtrace:0(name):u32:1"
)
before=$(state_print)

is_as_before() { [[ $(state_print) == "$before" ]]; }
helpers_have_ended() { ! pgrep -r R,S,D '^ft-' >/dev/null; }

is_lasting() { [[ $1 == probe || $1 == trigger ]]; }

# lasting_remove PLAN: takes away what it has made to stay.
lasting_remove() {
	! is_as_before || fail "$1 succeeded, and made nothing"
	ftctl clean --all >/dev/null
	[[ $1 != probe ]] || rmdir "$TRACING/instances/disk"
}

# faulted PLAN [VARIABLE=VALUE...]: sets $status, and $changes to the number that it tried.
faulted() {
	local words
	read -ra words <<<"${plans[$1]}"
	: >log
	status=0
	{ env "${@:2}" FAULT_LOG=log "LD_PRELOAD=$PROGRAMS/faults.so" ftctl "${words[@]}" >out 2>err || status=$?; } 2>/dev/null
	mapfile -t log <log
	changes=${#log[@]}
}

# undisturbed PLAN: runs it once, and sets $total and $armed_at: all its changes, and the last before it records.
undisturbed() {
	faulted "$1"
	same "$1 $status" "$1 0"
	total=$changes armed_at=$changes tested_at=0
	if is_lasting "$1"; then
		tested_at=$(awk '/^-:.*self_test$/ {at = NR} END {print at + 0}' log)
		lasting_remove "$1"
	else
		# The last 1 that a 0 follows is the one that switches recording on.
		armed_at=$(awk '$0 == "1" {one = NR} $0 == "0" {on = one} END {print on}' log)
	fi
	is_as_before || fail "$1 changed tracefs"
}

# is_retried CHANGE: whether that is in a teardown. A lasting command's self-test has its own, of two changes.
is_retried() { (($1 > armed_at || $1 == tested_at || $1 == tested_at - 1)); }

# refusals PLAN EVERY: fails every so many of its changes.
refusals() {
	local at tried=0 errors
	undisturbed "$1"
	for ((at = $2; at <= total; at += $2)); do
		faulted "$1" FAULT_AT=$at
		# A lasting command goes on after a fault in its self-test, and what it makes stays.
		if is_lasting "$1" && ((!status)); then lasting_remove "$1"; fi
		is_as_before || fail "$1: after change $at (${log[at - 1]}) failed: $(diff <(echo "$before") <(state_print))"
		errors=$(grep -c 'Input/output error' err || true)
		# A command goes on without a self-test that could not run, and says so.
		! grep -q 'self-test.*Input/output error' err || status=$((!status))
		[[ "$status $errors" == '1 1' ]] || { is_retried $at && [[ "$status $errors" == '0 0' ]]; } ||
			fail "$1: change $at (${log[at - 1]}) gave the status $status and $errors errors"
		tried=$((tried + 1))
	done
	echo "result: $1: $tried of $total changes refused"
}

# kills PLAN COUNT SEED: in turn while it arms, runs and takes itself down.
kills() {
	local round at delay start slowest=0 phase
	local -A seen=()
	undisturbed "$1"
	RANDOM=$3
	for ((round = 0; round < $2; )); do
		case $(((round + $3) % 3)) in
		0) at=$((1 + RANDOM % (armed_at - 1))) delay=$((RANDOM % 5000)) ;;
		1) at=$armed_at delay=$((50000 + RANDOM * 4)) ;;
		2) at=$((armed_at + 2 + RANDOM % (total - armed_at - 1))) delay=$((RANDOM % 3000)) ;;
		esac
		faulted "$1" "FAULT_AT=$at" "FAULT_KILL_US=$delay"
		start=${EPOCHREALTIME/./}
		until helpers_have_ended && is_as_before; do
			((${EPOCHREALTIME/./} - start < 60000000)) ||
				fail "$1: killed $delay us into change $at: $(diff <(echo "$before") <(state_print))"
		done
		((start = (${EPOCHREALTIME/./} - start) / 1000, slowest = start > slowest ? start : slowest, 1))
		# It may have ended before the signal came.
		((status)) || continue
		same $status 137
		phase=running
		((changes >= armed_at)) || phase=arming
		((changes <= armed_at)) || phase=teardown
		seen[$phase]=$((${seen[$phase]:-0} + 1)) round=$((round + 1))
	done
	echo "result: $1: $2 kills (${seen[arming]:-0} arming, ${seen[running]:-0} running, ${seen[teardown]:-0} in teardown), all gone within $slowest ms"
}
