/*
 * A raw tracepoint has the arguments that the kernel passes, and not the fields of a record.
 * tracefs gives those only to a kprobe, on the function that hands them to each of the tracepoint's
 * users:
 *
 * 	rawtracepoint:sched_switch { args.next }
 *
 * 	p:G/sched_switch __traceiter_sched_switch c0=$arg4	$arg1 is not the tracepoint's
 *
 * That function runs only while the tracepoint has two users, so the plan makes two.
 */
#pragma once

#include "ftctl/probe/target.h"

struct raw_tracepoint {
	struct target target;
	struct event_name event;
	const char *module; /* "vmlinux" for none */
};

typedef VECTOR(struct raw_tracepoint) raw_tracepoint_list;

/* Those that match the spec's name and module, which may be globs. There may be none. */
struct error *raw_tracepoints_match(struct probe_context *context, const struct probe_spec *spec,
				    raw_tracepoint_list *matches);
/* Says why there is none. */
struct error *raw_tracepoint_absence(struct probe_context *context, const struct probe_spec *spec);
