# Call graphs, and the top level's settings that they borrow.
reads=("$PROGRAMS/workload" read /dev/zero 100)
before=$(state_print)
is_put_back() { same "$(state_print)" "$before"; }

run ftctl trace graph:vfs_read --depth 2 -- "${reads[@]}"
same "$(grep -c '| vfs_read(.*) {$' out)" 3
same "$(grep -Ec '[0-9]\.[0-9]{3} us \|   read_zero\(.*\);$' out)" 3
# An interrupt just before a call's exit is recorded at the call's own depth, and so hides its end.
has out ' us \| } /\* vfs_read \*/$'
same "$(grep -Ec '\| } /\* vfs_read(: its end was not seen)? \*/$' out)" 3
lacks out '\|     '
is_put_back

run ftctl record -o graph.dat graph:hrtimer_nanosleep -- "$PROGRAMS/workload" sleepers 1 300
run ftctl report -f json --over 250ms graph.dat
same "$(events '[.func, .depth, .duration >= 3e8]')" '["schedule",2,true] ["do_nanosleep",1,true] ["hrtimer_nanosleep",0,true]'
run ftctl report -f chrome graph.dat
jq -e '[.traceEvents[] | select(.ph == "X")] | last as $root | length > 5 and $root.name == "hrtimer_nanosleep" and
	all(.ts >= $root.ts and .ts + .dur <= $root.ts + $root.dur + 0.001)' out >/dev/null || fail "the slices do not nest"
run ftctl report -f folded graph.dat
has out '^workload;hrtimer_nanosleep;do_nanosleep;schedule[; ].*[0-9]{9}$'
is_put_back

# Somebody else's settings are never taken, and a killed capture's are put back.
echo 3 >"$TRACING/max_graph_depth"
refuses 'somebody has 3 in max_graph_depth' ftctl trace graph:vfs_read
same "$(<"$TRACING/max_graph_depth")" 3
echo 0 >"$TRACING/max_graph_depth"
start ftctl trace graph:ksys_sync --depth 2 -p $$
kill_with_guardian
same "$(<"$TRACING/set_graph_function") $(<"$TRACING/max_graph_depth")" 'ksys_sync 2'
run ftctl clean
is_put_back

# What others add meanwhile stays, and so does a tracer that they start after its death.
start ftctl trace graph:ksys_sync -p $$
top_tracer=$(<"$TRACING/current_tracer")
echo ksys_lseek >>"$TRACING/set_graph_function"
kill_with_guardian
echo ksys_lseek >"$TRACING/set_ftrace_filter"
echo function >"$TRACING/current_tracer"
run ftctl clean
same "$(<"$TRACING/current_tracer") $(<"$TRACING/set_graph_function")" 'function ksys_lseek'
echo nop >"$TRACING/current_tracer"
for list in set_graph_function set_ftrace_filter; do : >"$TRACING/$list"; done
# Where the graph needed the top-level buffer, to put back its settings would have spoilt their trace.
if [[ $top_tracer == function_graph ]]; then
	has err 'somebody has since taken over the top-level buffer'
	has "$TRACING/trace_clock" '\[mono\]'
	: >"$TRACING/set_ftrace_pid"
	echo local >"$TRACING/trace_clock"
	echo 1408 >"$TRACING/buffer_size_kb"
	echo 0 >"$TRACING/options/function-fork"
else
	lacks err 'taken over'
fi
is_put_back

exits 2 ftctl trace --over 1ms sched:sched_switch
