/*
 * Waits for a slow call while a ring is recorded. The call is timed as by `latency`, in an instance
 * of its own, and the ring has its own probes on the two ends. Where the kernel pairs them, it also
 * stops the ring at once. For `record --ring 1M --slow syscall:fsync --over 10ms`:
 *
 *   the ring   sys_enter_fsync, sys_exit_fsync   recorded
 *   the aside  sys_enter_fsync, sys_exit_fsync   a pair, which fires sum1 (see tables_plan.c)
 *   the ring   sum1                              traceoff if x >= 10000001
 */
#pragma once

#include "ftctl/capture/capture.h"
#include "ftctl/probe/context.h"

struct slow_request {
	const char *probe;
	uint64_t over_ns;
	string_list recorded; /* the other probes of the ring */
};

struct slow_watch;

/* Plans all of those, and gives the capture its watcher. */
struct error *slow_watch_plan(struct probe_context *context, struct plan *plan,
			      struct capture *capture, const struct slow_request *request,
			      struct slow_watch **watch);
/* Puts the stage that finds the call among a file's events, and notes it, in front of the consumer.
 */
void slow_watch_join(struct slow_watch *watch, struct consumer **consumer);
