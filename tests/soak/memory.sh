# Memory is flat over ten million events. Each call gives ten.
resident() { awk '/^VmRSS/ {print $2}' "/proc/$capture/status"; }
probes=('raw_syscalls:*' 'syscalls:sys_*_lseek')
for copy in 1 2 3; do probes+=("k:ksys_lseek copy$copy=offset" "k:__x64_sys_lseek copy$copy=arg1"); done

start ftctl trace -o /dev/null -b 32M -p $$ "${probes[@]}"
"$PROGRAMS/workload" seek 100000
early=$(resident)
for _ in {1..10}; do "$PROGRAMS/workload" seek 100000; done
late=$(resident)
finish
printed=$(sed -En 's/^ftctl: ([0-9]+) events.*/\1/p' err)
((printed >= 10000000)) || fail "only $printed events were printed"
((late <= early + 512)) || fail "it grew from $early KB to $late KB"
echo "result: $early KB after a million events, and $late KB after $printed"
