/* Runs a plan and a consumer on the live kernel, and leaves tracefs as it was. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/base/sink.h"
#include "ftctl/event/consumer.h"
#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

struct child;

struct capture {
	const struct tracefs *tracefs;
	struct catalog *catalog;
	struct reporter *reporter;
	struct consumer *consumer;
	struct sink *output; /* of the consumer; or NULL. Call sink_finish() on it afterwards */
	/* Where the pages go. The consumer then gets a file's events just before it is written. */
	const char *record_path;
	const struct buffer *record_notes; /* that the consumer has for the file */
	bool keeps_ring;		   /* only the newest pages, and only when asked */

	string_list command; /* or empty */
	pid_t pid;	     /* or 0 */
	bool whole_system;
	uint64_t duration_ns, event_limit; /* 0 for no limit */
	uint64_t buffer_bytes;		   /* per CPU; 0 to suit the machine */
	bool expects_few_events;	   /* so the kernel's size will do, and a resize is saved */
	int_list cpus;			   /* empty for all */

	struct child *forked; /* by capture_command_fork() */
	bool must_stop;	      /* its end has come, and unread events wait until it has stopped */

	/* Results. */
	bool has_totals;
	uint64_t events;
	struct losses losses;
	int command_status; /* as a shell gives it; 0 if ftctl ended the command */
};

/*
 * Must come before the plan's first write. It removes what dead captures left, and for as long as
 * the plan's arena lives keeps a process that removes this capture if ftctl dies.
 */
struct error *capture_guard(const struct capture *capture, const struct plan *plan);
/* Adds the buffer's size, the CPUs, the process and the start of recording to a finished plan. */
struct error *capture_plan_complete(const struct capture *capture, struct plan *plan);
/* Makes the command's process, for those who need its pid in the plan. It runs once all is armed.
 */
struct error *capture_command_fork(struct capture *capture, struct arena *arena, pid_t *pid);
/* Gives a consumer only the passing of time, and touches no tracefs. */
struct error *capture_run_timers(struct capture *capture);

struct error *capture_run(struct capture *capture, struct plan *plan);
/* Reads and consumes a buffer that exists: an instance's, or for NULL the top level's. */
struct error *stream_run(struct capture *capture, const char *instance, bool follows);

static inline bool capture_limits_tasks(const struct capture *capture)
{
	return !capture->whole_system && (capture->pid || capture->command.count);
}
