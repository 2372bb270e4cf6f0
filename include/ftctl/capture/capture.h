/* What the user asks of a capture, and what came of it. run.h runs one. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/base/sink.h"
#include "ftctl/event/consumer.h"
#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

struct child;
struct task_log;

struct capture {
	const struct tracefs *tracefs;
	struct catalog *catalog;
	struct reporter *reporter;
	struct features *features;
	struct consumer *consumer;
	struct sink *output; /* of the consumer; or NULL. Call sink_finish() on it afterwards */
	/* Where the pages go. The consumer then gets a file's events just before it is written. */
	const char *record_path;
	struct buffer *record_notes; /* that the consumer has for the file */
	bool compresses;
	bool keeps_ring; /* only the newest pages, and only when asked */
	/* Gets the events of the plan's aside. Once it is done, the recording stops. Or NULL. */
	struct consumer *watcher;

	bool owns_stdout;    /* so the command writes to standard error instead */
	string_list command; /* or empty */
	int_list pids;	     /* with no command, it ends when all of these have */
	bool takes_children; /* their descendants that run already are traced too */
	string_list cgroups; /* whose tasks are traced, also with a command; or none */
	bool whole_system;
	bool may_rerun;			   /* the command, once, if the consumer needs that */
	bool misses_compat_calls;	   /* so a 32-bit program is worth a note */
	uint64_t duration_ns, event_limit; /* 0 for no limit */
	uint64_t buffer_bytes;		   /* per CPU; 0 to suit the machine */
	bool expects_few_events;	   /* so the kernel's size will do, and a resize is saved */
	int_list cpus;			   /* empty for all */

	pid_t command_pid;	   /* once it is forked */
	struct child *forked;	   /* by capture_command_fork() */
	struct task_log *task_log; /* NULL unless the events need it */
	bool must_stop; /* its end has come, and unread events wait until it has stopped */

	/* Results. */
	bool has_totals;
	uint64_t events;
	struct losses losses;
	int command_status; /* as a shell gives it; 0 if ftctl ended the command */
};

/* Whether the kernel limits it, by a list of threads. */
static inline bool capture_follows_processes(const struct capture *capture)
{
	return !capture->whole_system && !capture->cgroups.count &&
	       (capture->pids.count || capture->command.count);
}

/* Whether the plan's task_instance gives the events of only some tasks, by either way. */
static inline bool capture_limits_tasks(const struct capture *capture)
{
	return capture_follows_processes(capture) || capture->cgroups.count;
}
