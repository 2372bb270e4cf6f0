# Prints all in tracefs that ftctl must leave as it was. set_event also lists every event that has
# a trigger. The top-level buffer gets its full size when tracing is first used.
state_print() {
	(
		cd /sys/kernel/tracing || exit
		grep -H '' dynamic_events set_event set_event_pid set_ftrace_pid set_ftrace_notrace_pid \
			tracing_on current_tracer trace_clock trace_options tracing_cpumask set_ftrace_filter \
			set_graph_function max_graph_depth tracing_thresh
		echo instances/*
		size=$(<buffer_size_kb) size=${size##* } size=${size%")"}
		echo $((size / 100))
	)
}
