/* What the commands that read a recording have in common. */
#include <sys/stat.h>

#include "command.h"
#include "ftctl/base/cgroup.h"
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/output/calls.h"
#include "ftctl/output/slow_mark.h"
#include "ftctl/tracefile/noted_tasks.h"
#include "ftctl/tracefile/recording.h"

static struct error *output_check(const struct recording *recording, const char *output)
{
	struct stat in, out;

	if (output && fstat(recording->fd, &in) == 0 && stat(output, &out) == 0 &&
	    S_ISREG(in.st_mode) && is_same_inode(&in, &out))
		return error_new("-o %s would overwrite the recording itself", output);
	return NULL;
}

/* An old file stays until there is an event to put in its place: the input may yet prove bad. */
struct output_gate {
	struct sink_gate gate;
	const struct consumer *printer;
};

static bool gate_is_open(struct sink_gate *gate, const struct sink *sink)
{
	return !sink->has_old_contents ||
	       container_of(gate, struct output_gate, gate)->printer->shown;
}

static bool has_format(const struct recording *recording, const char *name)
{
	vector_each(format, &recording->header.formats)
		if (text_after(format->text, arena_printf(recording->arena, "name: %s\n", name)))
			return true;
	return false;
}

static struct error *sysroot_check(struct session *session, const struct recording *recording)
{
	const char *path = session->settings.sysroot;
	struct stat status;

	if (!path)
		return NULL;
	if (stat(path, &status) != 0)
		return error_errno("cannot read the sysroot %s", path);
	if (!S_ISDIR(status.st_mode))
		return error_hint(error_new("the sysroot %s is no folder", path),
				  "name the folder that holds the programs");
	if (!stacks_notes_have_files(session->arena, recording->header.notes))
		report_note(session->reporter,
			    "--sysroot has nothing to name: only `ftctl record --ustack` saves "
			    "which builds its nameless frames are in, and %s has none",
			    recording->name);
	return NULL;
}

static struct error *stacks_choose(struct session *session, const struct recording *recording)
{
	const struct settings *settings = &session->settings;
	struct stacks *stacks = &session->stacks;
	bool lacks_kernel = settings->kstack && !has_format(recording, "kernel_stack");
	bool is_flame = format_is_flame(session->format) && !recording->header.notes.left;

	if (lacks_kernel || (settings->ustack && !has_format(recording, "user_stack")))
		return error_hint(error_new("%s holds no %s stacks", recording->name,
					    lacks_kernel ? "kernel" : "user"),
				  "record them: ftctl record --kstack --ustack");
	*stacks = (struct stacks){ session->arena, settings->kstack || is_flame, settings->ustack,
				   recording->kallsyms };
	TRY(sysroot_check(session, recording));
	stacks_from_notes(stacks, recording->header.notes, settings->sysroot, session->reporter);
	return NULL;
}

static struct error *cgroups_choose(struct session *session, const struct recording *recording)
{
	struct settings *settings = &session->settings;

	if (settings->cgroups.count &&
	    !(noted_facts(session->arena, recording->header.notes) & TASK_CGROUP))
		return error_hint(
			error_new("%s does not hold the cgroups of its tasks", recording->name),
			"`ftctl record` saves them, where the machine has cgroup v2");
	vector_each(text, &settings->cgroups) {
		if (!*text_skip_blanks(*text))
			return error_usage("the path of a cgroup is empty");
		vector_push(session->arena, &settings->selection.cgroups,
			    cgroup_path_clean(session->arena, *text));
	}
	return NULL;
}

/* What of the command makes a duration out of two events' times; or NULL. */
static const char *time_user(const struct session *session)
{
	const struct aggregate_request *request = &session->settings.aggregate;

	if (request->kind == AGGREGATE_LATENCY)
		return "latency";
	if (request->interval_ns)
		return "-i";
	return session->format == FORMAT_CHROME ? "a timeline" : NULL;
}

static void remarks_report(struct session *session, const struct recording *recording)
{
	if (recording->tick_clock)
		report_note(session->reporter, "%s has the clock %s: times are its ticks",
			    recording->name, recording->tick_clock);
	if (recording->other_sections)
		report_note(session->reporter,
			    "%s has %u section%s of other data than ftrace's, which is not read",
			    recording->name, recording->other_sections,
			    text_plural(recording->other_sections));
	if (recording->missing_events)
		report_note(session->reporter,
			    "%s lacks %" PRIu64 " of the events that its heading counts: it was "
			    "cut short, lines were taken out, or it is the file of one CPU",
			    recording->name, recording->missing_events);
	else if (recording->is_empty)
		report_note(session->reporter, "%s has no events", recording->name);
	if (recording->lacks_page_end)
		report_note(session->reporter,
			    "%s has no </html>, so it may be cut short, and lack further sections",
			    recording->name);
	if (recording->cut_line)
		report_note(session->reporter,
			    "%s ends without a line break, so line %" PRIu64
			    " may be cut short: its event is kept, but its last value may be wrong",
			    recording->name, recording->cut_line);
	/* They are not taken out, as a task can put them in its name, or in any string. */
	if (recording->coloured_line)
		report_note(session->reporter,
			    "line %" PRIu64
			    " of %s has colour codes, which are read as part of its "
			    "names and values: save the text with --color=never",
			    recording->coloured_line, recording->name);
}

struct error *recording_job_run(struct session *session, const char *path, struct printer *printer)
{
	struct settings *settings = &session->settings;
	struct consumer *consumer = &printer->consumer;
	struct output_gate gate = { { gate_is_open }, &printer->consumer };
	struct losses losses = { 0 };
	struct recording *recording;
	struct error *error;

	TRY(recording_open(session->arena, path, &recording));
	TRY(output_check(recording, settings->output));
	TRY(stacks_choose(session, recording));
	TRY(cgroups_choose(session, recording));
	if (printer->call && !has_format(recording, "funcgraph_entry"))
		TRY(options_refuse(settings, "depth over",
				   "is for a call graph, and the recording holds none"));
	/* Another tool's graph keeps its entries and exits in JSON, unless calls are asked for. */
	if (printer->call && has_format(recording, "funcgraph_entry") &&
	    (session->format != FORMAT_JSON || recording->header.notes.left || settings->over_ns ||
	     settings->depth))
		consumer = calls_stage_new(printer, settings->over_ns, settings->depth);
	settings->selection.arena = session->arena;
	settings->selection.label_of = prefix_recorded_label;
	if (recording->is_text || recording->tick_clock)
		settings->selection.needs_times = time_user(session);
	TRY(selection_start(&settings->selection, &consumer));
	slow_mark_join(printer, recording->header.notes, &settings->selection, &consumer);
	stacks_join(&session->stacks, &consumer);
	printer->format = session->format;
	printer->reporter = session->reporter;
	printer->kallsyms = recording->kallsyms;
	printer->constants = &recording->constants;
	printer->signatures = signatures_from_notes(session->arena, recording->header.notes);
	TRY(sink_open(session->arena, settings->output, &printer->sink));
	if (printer->sink->has_old_contents)
		printer->sink->gate = &gate.gate;
	interrupt_catch();
	error = recording_play(recording, consumer, settings->event_limit, &losses);
	remarks_report(session, recording);
	session->remedies[LOSS_OVERRUN] = "";
	if (losses_total(&losses) || losses.counts[LOSS_MISSED] || (losses.is_minimum && !error))
		session_losses_report(session, printer->consumer.shown, &losses);
	if (!error && !interrupt_requested() && !consumer_is_done(consumer))
		error = selection_check(&settings->selection);
	return error_join(error, sink_finish(printer->sink, error && !printer->consumer.shown));
}
