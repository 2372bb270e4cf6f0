/* What the commands that read events have in common. */
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "ftctl/base/cgroup.h"
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/settings.h"
#include "ftctl/event/annotation.h"
#include "ftctl/event/counter.h"
#include "ftctl/output/calls.h"
#include "ftctl/plan/relay.h"
#include "ftctl/request/task_table.h"
#include "ftctl/symbols/process.h"
#include "ftctl/tracefs/rings.h"

#define NO_USER_STACKS "is for user stacks, and none is asked for"
#define STOPPING "\nStopping."
#define DROPPING "Another Ctrl-C drops the events that are not yet printed."

static struct capture capture_make(struct session *session)
{
	const struct settings *settings = &session->settings;

	return (struct capture){ session->tracefs,
				 session->context.catalog,
				 session->reporter,
				 session->context.features,
				 .command = settings->command,
				 .pids = settings->pids,
				 .takes_children = settings->takes_children,
				 .cgroups = settings->cgroups,
				 .whole_system = settings->whole_system,
				 .duration_ns = settings->duration_ns,
				 .event_limit = settings->event_limit,
				 .buffer_bytes = settings->buffer_bytes,
				 .cpus = settings->cpus };
}

/* What ftctl does to print an event must not make new ones without end. */
static struct error *self_exclude(struct session *session, struct plan *plan)
{
	plan->own_pid = getpid();
	if (process_ids_are_global())
		return NULL;
	return error_prefix(
		own_pid_find(session->tracefs, plan_instance_name(plan, "self"), &plan->own_pid),
		"cannot learn ftctl's own pid outside its pid namespace");
}

static struct error *tasks_choose(struct session *session)
{
	struct settings *settings = &session->settings;
	string_list paths = { 0 };

	if (settings->takes_children && !settings->pids.count)
		return error_usage(
			"--children needs -p; those of a command or a cgroup are traced anyway");
	if (settings->whole_system)
		TRY(options_refuse(settings, TASK_OPTIONS,
				   "chooses some tasks, and -a all of them"));
	if (settings->cgroups.count && settings->pids.count)
		return error_hint(error_usage("choose one of --cgroup and -p"),
				  "a file in a container is /proc/PID/root/PATH");
	vector_each(text, &settings->cgroups) {
		const char *path;

		TRY(cgroup_find(session->arena, *text, &path));
		strings_add_once(session->arena, &paths, path);
	}
	settings->cgroups = paths;
	return NULL;
}

bool capture_needs_reader(struct session *session)
{
	const struct settings *settings = &session->settings;

	return settings->cgroups.count ||
	       probe_text_needs_reader(&session->context, settings->start) ||
	       probe_text_needs_reader(&session->context, settings->stop);
}

static struct error *stops_define(struct session *session, struct capture_job *job)
{
	const struct settings *settings = &session->settings;
	struct plan *plan = job->plan;

	job->reader_switches = capture_needs_reader(session);
	if (!settings->stop)
		return NULL;
	if (!job->reader_switches)
		return switches_define(&session->context, plan, settings->stop, &job->stops);
	plan->has_stop = !settings->start;
	return switches_record(&session->context, plan, settings->stop, false);
}

static struct error *starts_define(struct session *session, struct capture_job *job,
				   probe_event_list *starts)
{
	const char *text = session->settings.start;

	if (!text)
		return NULL;
	if (job->reader_switches)
		return switches_record(&session->context, job->plan, text, true);
	return switches_define(&session->context, job->plan, text, starts);
}

/* Nothing reads a device back, so /dev/null can be shared. */
bool output_is_stdout(const char *path)
{
	struct stat named, own;

	if (!path || text_equal(path, "-"))
		return true;
	return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &own) == 0 &&
	       !S_ISCHR(own.st_mode) && is_same_inode(&named, &own);
}

/* A line of the command's would spoil the whole of such an output. */
static bool is_one_document(enum output_format format)
{
	return format == FORMAT_CHROME || format == FORMAT_SVG || format == FORMAT_PCAPNG;
}

struct error *capture_job_start(struct session *session, bool splits_tasks, struct capture_job *job)
{
	struct settings *settings = &session->settings;
	struct arena *arena = session->arena;
	const char *id;
	int_list cpus;

	if (settings->shell_command && settings->command.count)
		return error_usage("give the command either with -c or after --");
	if (settings->shell_command)
		settings->command = strings_of(arena, "sh", "-c", settings->shell_command);
	TRY(tasks_choose(session));
	id = settings->dry_run ? plan_id_for_dry_run(arena) : plan_id_new(arena);
	*job = (struct capture_job){ capture_make(session), plan_new_capture(arena, id) };
	job->capture.owns_stdout =
		is_one_document(session->format) && output_is_stdout(settings->output);
	job->stacks_instance = job->plan->instance;
	if (settings->cgroups.count)
		job->plan->reader = (struct reader_duties){ TASK_CGROUP, .limits_tasks = true };
	session->stacks = (struct stacks){ arena, .kallsyms = session->context.kallsyms,
					   .command_pid = &job->capture.command_pid };
	session->context.wants_ustack = settings->ustack;
	session->context.command = settings->command;
	session->context.runs_command =
		settings->command.count && !settings->pids.count && !settings->dry_run;
	if (!settings->dry_run) {
		TRY(tracefs_require(session->tracefs, true));
		TRY(rings_choose(session->tracefs, arena, &settings->cpus, &cpus));
		TRY(capture_guard(&job->capture, job->plan));
		session->self_test->capture = job->plan->instance;
		if (splits_tasks || !capture_follows_processes(&job->capture))
			TRY(self_exclude(session, job->plan));
	}
	if (splits_tasks && capture_limits_tasks(&job->capture) &&
	    (settings->pids.count || !settings->dry_run))
		plan_split_tasks(job->plan);
	return stops_define(session, job);
}

static const char *constants_read(struct constants *constants)
{
	struct session *session = container_of(constants, struct session, constants);

	return tracefs_peek(session->tracefs, session->arena, NULL, "printk_formats");
}

static struct error *printer_connect(struct session *session, struct printer *printer,
				     struct capture *capture)
{
	printer->format = session->format;
	printer->reporter = session->reporter;
	printer->kallsyms = session->context.kallsyms;
	session->constants.read = constants_read;
	printer->constants = &session->constants;
	capture->consumer = &printer->consumer;
	TRY(sink_open(session->arena, session->settings.output, &printer->sink));
	capture->output = printer->sink;
	return NULL;
}

void session_losses_report(struct session *session, uint64_t shown, const struct losses *losses)
{
	if ((session->format != FORMAT_JSON && !session->counts_no_events) ||
	    losses_total(losses) || losses->is_minimum)
		losses_report_total(losses, shown, session->noun ?: "event", session->remedies,
				    session->reporter);
	losses_report_causes(losses, session->remedies, session->reporter);
	if (session->settings.fail_on_loss && !losses_are_none(losses))
		session->status = EXIT_LOSS;
}

static void switches_arm(struct plan *plan, const probe_event_list *events, bool on)
{
	vector_each(event, events)
		plan_switch(plan, event->phase == PHASE_LATE ? PHASE_LATE : PHASE_START,
			    event->name, event->filter, on);
}

static struct error *job_stacks_plan(struct session *session, struct capture_job *job)
{
	struct buffer *notes = arena_make(session->arena, struct buffer);
	struct stacks *stacks = &session->stacks;

	buffer_defer(session->arena, notes);
	job->capture.record_notes = notes;
	stacks->kernel |= session->settings.kstack;
	stacks->user |= session->settings.ustack;
	stacks->copy_bytes = session->settings.stack_bytes;
	stacks->ring_bytes = session->settings.ring_bytes;
	if (!stacks->user)
		TRY(options_refuse(&session->settings, "stack-size", NO_USER_STACKS));
	if (session->settings.stack_bytes > STACK_COPY_MAX)
		return error_usage("--stack-size can be at most %dK", STACK_COPY_MAX >> 10);
	return stacks_plan(stacks, &session->context, job->plan, job->stacks_instance,
			   !capture_follows_processes(&job->capture) || stacks->has_strangers,
			   job->capture.record_path ? notes : NULL);
}

/* NULL unless the capture draws a graph with arguments. */
static struct signatures *signatures_make(struct session *session, const struct plan *plan)
{
	if (!vector_any(old, &plan->borrowed, text_equal(old->file, GRAPH_ARGUMENTS_FILE)))
		return NULL;
	return signatures_from_types(session->arena, session->context.kallsyms,
				     context_kernel_types(&session->context));
}

/* A recording has no printer. */
static struct error *consumer_connect(struct session *session, struct capture_job *job,
				      struct printer *printer)
{
	struct signatures *signatures = signatures_make(session, job->plan);
	struct consumer **consumer = &job->capture.consumer;

	if (printer) {
		TRY(printer_connect(session, printer, &job->capture));
		printer->signatures = signatures;
		if (job->plan->borrowed.count && printer->call)
			*consumer = calls_stage_new(printer, session->settings.over_ns, 0);
	} else {
		*consumer = arena_make(session->arena, struct consumer);
		counter_start(*consumer);
		if (job->slow)
			slow_watch_join(job->slow, consumer);
		if (signatures)
			*consumer = signatures_stage_new(signatures, job->capture.record_notes,
							 *consumer);
	}
	stacks_join(&session->stacks, consumer);
	return NULL;
}

static void dry_run_explain(struct session *session, const struct capture *capture,
			    const struct plan *plan)
{
	string_list unused = options_given(
		session->arena, &session->settings,
		"duration events format output fail-on-loss cgroup error rerun compress");

	if (capture->command.count)
		report_note(session->reporter,
			    "a dry run starts no command, so these lines trace every task");
	if (plan->reader.filters_tasks)
		report_note(session->reporter,
			    "ftctl itself tests pid, uid and cgroup, so these lines do not");
	if (unused.count)
		report_note(session->reporter,
			    "a dry run reads no events, so these lines do not do the work of %s",
			    text_join(session->arena, &unused, ", "));
}

/* The events of the system "ftrace" have no switch: tracers write them, and trace_marker. */
static struct error *tracer_event_refuse(struct event_name event)
{
	if (!text_equal(event.system ?: "", "ftrace"))
		return NULL;
	if (text_equal(event.name, "print"))
		return error_hint(error_new("ftrace:print is what programs write to trace_marker, "
					    "and none of that reaches a capture's own buffer"),
				  "read the marks with: ftctl stream, or ftctl stream -f chrome");
	return error_hint(
		error_new("ftrace:%s is a tracer's record, and cannot be enabled", event.name),
		"use func:NAME, graph:NAME, --kstack or --ustack");
}

static struct error *tracer_events_refuse(const struct plan *plan)
{
	vector_each(use, &plan->recorded)
		TRY(tracer_event_refuse(use->event));
	for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase])
			if (step->action == STEP_TRIGGER)
				TRY(tracer_event_refuse(step->event));
	return NULL;
}

struct error *capture_job_run(struct session *session, struct capture_job *job,
			      struct printer *printer)
{
	probe_event_list starts = { 0 };
	struct error *error;

	TRY(job_stacks_plan(session, job));
	TRY(starts_define(session, job, &starts));
	switches_arm(job->plan, &job->stops, false);
	switches_arm(job->plan, &starts, true);
	if (job->capture.record_path && job->plan->assembled.count)
		return error_hint(
			feature_require(session->context.features, FEATURE_EPROBES,
					"a recording of more than a tracepoint's own fields")
				?: error_new("this probe cannot be recorded"),
			"record the tracepoint as it is, or use `ftctl trace`");
	if (!session->settings.dry_run)
		TRY(task_table_plan(&session->context, job->plan));
	job->capture.misses_compat_calls = context_misses_compat_calls(&session->context);
	TRY(tracer_events_refuse(job->plan));
	TRY(capture_plan_complete(&job->capture, job->plan));
	if (session->settings.dry_run) {
		dry_run_explain(session, &job->capture, job->plan);
		return session_plan_apply(session, job->plan);
	}
	TRY(plan_check(job->plan, session->context.features));
	TRY(consumer_connect(session, job, printer));
	interrupt_catch();
	interrupt_answer_set(printer ? STOPPING " " DROPPING "\n" : STOPPING "\n");
	error = capture_run(&job->capture, job->plan);
	if (printer)
		error = error_join(error,
				   sink_finish(printer->sink, error && !printer->consumer.shown));
	interrupt_answer_set(NULL);
	session->status = job->capture.command_status;
	if (error)
		session->remedies[LOSS_OVERRUN] = "";
	if (job->capture.has_totals)
		session_losses_report(session, job->capture.events, &job->capture.losses);
	if (job->plan->companions.count && job->capture.losses.counts[LOSS_OVERRUN])
		report_note(session->reporter, "the loss is counted in records, and an event with "
					       "a companion probe takes two or more");
	return error;
}

struct error *timers_job_run(struct session *session, struct printer *printer)
{
	struct capture capture = capture_make(session);

	TRY(options_refuse(&session->settings, "stack-size", NO_USER_STACKS));
	TRY(printer_connect(session, printer, &capture));
	interrupt_catch();
	return capture_run_timers(&capture);
}

/* Probes that were added without a self-test can have guards that never trip here. */
static void guards_check(struct session *session)
{
	const char *definitions =
		tracefs_peek(session->tracefs, session->arena, NULL, "dynamic_events");

	if ((strstr(definitions, " " ANNOTATION_GUARD) ||
	     strstr(definitions, " " ANNOTATION_ZERO_GUARD)) &&
	    feature_is_absent(session->context.features, FEATURE_GUARDS))
		report_note(session->reporter,
			    "some probes here rely on a mark of failed reads that this kernel "
			    "lacks, so such a read shows as data: add them again");
}

struct error *stream_job_run(struct session *session, struct printer *printer)
{
	struct capture capture = capture_make(session);
	const char *instance = session->settings.instance;
	struct error *error;
	char *state;

	TRY(session_instance_require(session));
	TRY(tracefs_read(session->tracefs, session->arena,
			 instance_path(session->arena, instance, "tracing_on"), &state));
	if (*state == '0' && !session->settings.no_follow)
		report_note(session->reporter,
			    "recording is off, until `ftctl on` or a traceon trigger");
	guards_check(session);
	TRY(printer_connect(session, printer, &capture));
	interrupt_catch();
	error = stream_run(&capture, instance, !session->settings.no_follow);
	session->remedies[LOSS_OVERRUN] = "read sooner, or raise the buffer's buffer_size_kb";
	if (capture.has_totals)
		session_losses_report(session, capture.events, &capture.losses);
	return error;
}
