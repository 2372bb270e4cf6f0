# Memory is flat over ten million events. Each call gives ten.
resident() { awk '/^VmRSS/ {print $2}' "/proc/$capture/status"; }
probes=('raw_syscalls:*' 'syscalls:sys_*_lseek')
for copy in 1 2 3; do probes+=("k:ksys_lseek copy$copy=offset" "k:__x64_sys_lseek copy$copy=arg1"); done

start ftctl trace -o /dev/null -b 48M -p $$ "${probes[@]}"
# An emulated CPU makes events faster than it prints them.
is_drained() { ! grep -qs '^entries: [0-9]\{4\}' "$TRACING"/instances/ftctl_*/per_cpu/*/stats; }
bursts() {
	for _ in $(seq "$1"); do
		"$PROGRAMS/workload" seek 50000
		await is_drained
	done
}
bursts 2
early=$(resident)
bursts 19
late=$(resident)
finish
printed=$(sed -En 's/^ftctl: ([0-9]+) events.*/\1/p' err)
((printed >= 10000000)) || fail "only $printed events were printed"
((late <= early + 512)) || fail "it grew from $early KB to $late KB"
echo "result: $early KB after a million events, and $late KB after $printed"
