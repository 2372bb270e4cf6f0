/*
 * A capture from start to end. The kernel records from the moment that it is told to, and removing
 * an event empties every buffer that it was in. So the order is what keeps the numbers true. For
 * `ftctl trace k:vfs_read -- ls`:
 *
 *   start    fork ls, but hold it; make the instance, limited to that pid; define the probe and
 *            enable it; open the rings; write 1 to tracing_on; let ls run
 *   read     a round of the drain at each tick, until a signal, -d, -n, --stop or the end of ls
 *   finish   read the kernel's tables while they still count; write 0 to tracing_on; drain the rest
 *   undo     close the rings, and take back the journal, also after a failure at any point
 */
#include "ftctl/capture/run.h"

#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>

#include "child.h"
#include "conditions.h"
#include "drain.h"
#include "ftctl/base/exhaustion.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/settings.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/plan/counters.h"
#include "ftctl/tracefs/journal.h"
#include "misses.h"
#include "reader.h"
#include "task_events.h"
#include "watch.h"

/* A process that makes threads all the time would never let the search for them end. */
#define THREAD_SEARCH_LIMIT 8
/* Disarming is slow, so the last events are written first, unless that takes longer than this. */
#define DISARM_DELAY_NS (500 * NS_PER_MS)

enum run_stage {
	RUN_STARTING,
	RUN_READING,
	RUN_DRAINING,
};

struct run {
	struct capture *capture;
	struct plan *plan;
	struct journal *journal;
	struct drain *drain;
	struct watch *watch;
	struct sink_gate gate;
	enum run_stage stage;
	uint64_t deadline;	    /* for reading */
	uint64_t disarm_at;	    /* if the draining takes until then */
	struct error *interference; /* by another program, which ended it early */
	struct error *disarm_failure;
	struct child child;
	VECTOR(struct pollfd) processes; /* each becomes readable when its process ends */
	event_type_list types, watched;
};

static struct error *process_watch(struct run *run, pid_t pid)
{
	int fd = pidfd_open(pid, 0);

	if (fd < 0)
		return error_errno("cannot watch process %d", pid);
	arena_defer_close(run->plan->arena, fd);
	vector_push(run->plan->arena, &run->processes, (struct pollfd){ fd, POLLIN });
	return NULL;
}

static struct error *process_attach(struct run *run)
{
	struct capture *capture = run->capture;
	struct plan *plan = run->plan;

	if (capture->forked)
		run->child = *capture->forked;
	else if (capture->command.count)
		TRY(child_fork(plan->arena, &capture->command, capture->owns_stdout, &run->child));
	capture->command_pid = run->child.pid;
	if (run->child.pid && !capture->pids.count && capture_follows_processes(capture))
		tasks_plan(plan, arena_printf(plan->arena, "%d", run->child.pid));
	if (run->child.pid)
		return process_watch(run, run->child.pid);
	vector_each(pid, &capture->pids)
		TRY(process_watch(run, *pid));
	return NULL;
}

/* A thread that started before its parent was in the list has to be found by looking again. */
static struct error *instances_make(struct run *run)
{
	bool found_new = run->capture->pids.count && capture_follows_processes(run->capture);

	TRY(journal_apply(run->journal, PHASE_INSTANCE));
	for (int search = 0; found_new && search < THREAD_SEARCH_LIMIT; search++) {
		error_drop(threads_plan(run->capture, run->plan, &found_new));
		TRY(journal_apply(run->journal, PHASE_INSTANCE));
	}
	return NULL;
}

static struct error *types_load(struct run *run)
{
	vector_each(event, &run->plan->events) {
		struct event_type *type;

		if (journal_skipped(run->journal, event->name))
			continue;
		if (interrupt_requested())
			return error_cancelled();
		TRY(catalog_type(run->capture->catalog, event->name, event->view, &type));
		vector_push(run->plan->arena, &run->types, type);
		if (event->report_silence)
			vector_push(run->plan->arena, &run->watched, type);
	}
	return NULL;
}

/* A stack's record has the task of its event. */
static bool type_lacks_name(const struct event_type *type)
{
	return !type->comm && !(type->view && type->view->is_internal) &&
	       !text_matches("ftrace:*_stack", type->label);
}

static bool needs_task_log(const struct run *run)
{
	if (run->plan->tests_followed || run->capture->misses_compat_calls ||
	    task_facts_choose(run->capture, run->plan))
		return true;
	return !run->plan->shows_no_names && vector_any(type, &run->types, type_lacks_name(*type));
}

static struct error *command_start(struct run *run)
{
	struct error *error;
	bool reached;

	if (!run->plan->late_semaphores.count) {
		TRY(child_release(&run->child));
		return child_confirm(&run->child);
	}
	error = child_run_until_loaded(&run->child, run->plan, &reached);
	if (!error && !reached)
		report_note(run->capture->reporter,
			    "%s did not itself load the probed file, which is linked so that the "
			    "kernel cannot raise its semaphores in new processes: link it with -z "
			    "separate-loadable-segments",
			    run->child.name);
	if (!error)
		error = journal_apply(run->journal, PHASE_LATE);
	child_resume(&run->child);
	return error ?: child_confirm(&run->child);
}

static void deadline_start(struct run *run)
{
	uint64_t duration = run->capture->duration_ns;

	run->deadline = duration ? clock_now_ns() + duration : UINT64_MAX;
}

static struct error *run_start(struct run *run)
{
	struct capture *capture = run->capture;

	if (capture->record_path)
		TRY(recorder_drain_new(capture, run->plan, &run->drain));
	else
		run->drain = reader_drain_new(capture, run->plan);
	if (capture->watcher)
		run->drain = watched_drain_new(capture, run->plan, run->drain);
	if (capture->output)
		capture->output->gate = &run->gate;
	TRY(conditions_check(capture, run->plan));
	TRY(process_attach(run));
	TRY(instances_make(run));
	TRY(journal_apply(run->journal, PHASE_DEFINE));
	TRY(journal_apply(run->journal, PHASE_ARM));
	TRY(types_load(run));
	if (needs_task_log(run))
		TRY(task_log_open(capture, run->plan, &capture->task_log));
	TRY(run->drain->open(run->drain, &run->types));
	TRY(oversize_begin(capture->catalog, run->plan));
	TRY(journal_apply(run->journal, PHASE_START));
	/* What a script prints first may already find the pipe full. */
	deadline_start(run);
	if (capture->consumer->begin)
		TRY(capture->consumer->begin(capture->consumer, clock_now_ns()));
	run->watch = watch_new(capture, run->plan);
	capture->reporter->armed(capture->reporter, journal_probe_count(run->journal));
	if (run->child.pid)
		TRY(command_start(run));
	if (run->plan->late_semaphores.count)
		run->watch = watch_new(capture, run->plan);
	return NULL;
}

/* With no --start, nothing can follow --stop. */
static bool window_has_closed(const struct run *run)
{
	auto_arena struct arena *arena = arena_new();

	return run->plan->has_stop && !run->plan->starts_closed &&
	       *tracefs_peek(run->capture->tracefs, arena, run->plan->instance, "tracing_on") ==
		       '0';
}

/* Whether there are processes to end with, and all have ended. poll() skips a negative fd. */
static bool process_await(const struct run *run, uint64_t ns)
{
	if (poll(run->processes.items, run->processes.count,
		 (int)((ns + NS_PER_MS - 1) / NS_PER_MS)) > 0)
		vector_each(process, &run->processes)
			if (process->revents)
				process->fd = -1;
	return run->processes.count && !vector_any(process, &run->processes, process->fd >= 0);
}

static bool end_has_come(const struct run *run)
{
	const struct capture *capture = run->capture;

	return interrupt_requested() || clock_now_ns() >= run->deadline ||
	       consumer_is_done(capture->consumer) ||
	       (!capture->may_rerun && process_await(run, 0)) ||
	       (!capture->command.count && window_has_closed(run));
}

/*
 * Whoever reads the output, however slowly, has no say in how long the probes stay armed. So this
 * ends the reading, and later disarms, from inside a blocked write.
 */
static bool gate_is_open(struct sink_gate *gate, const struct sink *sink)
{
	struct run *run = container_of(gate, struct run, gate);

	if (run->stage == RUN_STARTING && sink->has_old_contents)
		return false;
	if (run->stage != RUN_DRAINING) {
		run->capture->must_stop = run->capture->must_stop || end_has_come(run);
		return !run->capture->must_stop;
	}
	if (clock_now_ns() >= run->disarm_at) {
		run->disarm_at = UINT64_MAX;
		run->disarm_failure = journal_disarm(run->journal);
		if (run->capture->task_log)
			run->disarm_failure = error_join(run->disarm_failure,
							 task_log_disarm(run->capture->task_log));
		child_stop(&run->child, run->capture->reporter);
	}
	return true;
}

/* A consumer may add steps as it goes. After an interrupt they no longer matter. */
static struct error *added_steps_apply(struct run *run)
{
	struct error *error = journal_apply(run->journal, PHASE_LATE);

	if (!interrupt_requested())
		return error;
	error_free(error);
	return NULL;
}

/* The command has ended. The consumer can tell what it needs only when it has seen all of that. */
static struct error *command_rerun(struct run *run)
{
	struct capture *capture = run->capture;

	clock_sleep_ns(SLACK_NS);
	TRY(run->drain->round(run->drain, clock_now_ns(), false));
	TRY(added_steps_apply(run));
	capture->must_stop |= end_has_come(run) || !capture->consumer->needs_rerun;
	capture->may_rerun = false;
	if (capture->must_stop || !child_has_ended(&run->child))
		return NULL;
	report_note(capture->reporter, "running %s again", run->child.name);
	run->processes.count = 0;
	TRY(process_attach(run));
	TRY(journal_apply(run->journal, PHASE_INSTANCE));
	return command_start(run);
}

static struct error *run_read(struct run *run)
{
	struct capture *capture = run->capture;

	run->stage = RUN_READING;
	deadline_start(run);
	for (uint64_t now; (now = clock_now_ns()) < run->deadline && !interrupt_requested();) {
		bool has_stopped = window_has_closed(run);

		TRY(run->drain->round(run->drain, now, has_stopped));
		TRY(added_steps_apply(run));
		if (capture->may_rerun && process_await(run, 0))
			TRY(command_rerun(run));
		run->interference = watch_check(run->watch, now, false);
		if (run->interference || run->drain->is_done || capture->must_stop ||
		    (has_stopped && !capture->command.count) ||
		    (process_await(run, MIN(run->drain->rest_ns, run->deadline - now)) &&
		     !capture->may_rerun))
			break;
		if (capture->output)
			TRY(sink_check(capture->output));
	}
	capture->must_stop = true;
	if (!run->interference)
		run->interference = watch_check(run->watch, 0, true);
	return NULL;
}

static void silence_report(const struct run *run)
{
	string_list names = { 0 };

	vector_each(type, &run->watched)
		if (!(*type)->count)
			vector_push(run->plan->arena, &names, (*type)->label);
	if (names.count && !run->drain->is_done && !run->capture->keeps_ring)
		report_note(run->capture->reporter, "never fired, or never passed the filter: %s",
			    text_join_some(run->plan->arena, &names, 12));
}

static struct error *run_finish(struct run *run)
{
	struct capture *capture = run->capture;
	const struct plan *plan = run->plan;
	struct losses *losses = &capture->losses;
	struct error *errors = NULL;

	/* Whatever fails here, the events that were recorded are still drained. */
	if (capture->consumer->halt)
		errors = capture->consumer->halt(capture->consumer);

	/* What was dropped after the last wanted event does not matter. */
	if (!capture->consumer->limit || !consumer_is_done(capture->consumer))
		errors = error_join(errors, oversize_count(capture->catalog, plan, losses));
	errors = error_join(errors, journal_stop(run->journal));
	vector_each(buffer, &plan->buffers) {
		const char *path = instance_path(plan->arena, *buffer, "tracing_on");

		errors = error_join(errors, tracefs_write(capture->tracefs, path, "0"));
	}
	errors = error_join(errors, misses_count(capture, plan));
	errors = error_join(errors, full_tables_count(capture->catalog, plan, losses));
	/* The kernel's tables have been read for the last time, so the triggers may go. */
	run->stage = RUN_DRAINING;
	run->disarm_at = clock_now_ns() + DISARM_DELAY_NS;
	TRY(error_join(errors, run->drain->finish(run->drain)));
	silence_report(run);
	return NULL;
}

struct error *capture_command_fork(struct capture *capture, struct arena *arena, pid_t *pid)
{
	capture->forked = arena_make(arena, struct child);
	TRY(child_fork(arena, &capture->command, capture->owns_stdout, capture->forked));
	*pid = capture->forked->pid;
	return NULL;
}

static void command_abandon(void *pointer)
{
	const struct child *child = pointer;

	if (child->pid)
		kill(child->pid, SIGTERM);
}

struct error *capture_run(struct capture *capture, struct plan *plan)
{
	auto_arena struct arena *scope = arena_new();
	struct run run = { capture, plan, journal_new(capture->tracefs, plan, capture->reporter),
			   .gate = { gate_is_open } };
	struct error *error;

	assert(plan->id && capture->consumer);
	exhaustion_defer(scope, command_abandon, &run.child);
	error = run_start(&run) ?: run_read(&run);
	if (!error && !interrupt_requested() && child_has_ended(&run.child))
		capture->command_status = run.child.status;
	error = error_join(run.interference, error ?: run_finish(&run));
	if (capture->output)
		capture->output->gate = NULL;
	child_stop(&run.child, capture->reporter);
	run.drain->close(run.drain);
	if (capture->task_log)
		error = error_join(error, task_log_close(capture->task_log));
	if (run.watch)
		watch_removal_warn(run.watch);
	return error_join(error_join(error, run.disarm_failure), journal_undo(run.journal));
}
