#include <sys/stat.h>

#include "command.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/event/selection.h"
#include "ftctl/tracefile/recording.h"

static struct error *output_check(const struct recording *recording, const char *output)
{
	struct stat in, out;

	if (output && fstat(recording->fd, &in) == 0 && stat(output, &out) == 0 &&
	    S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		return error_new("-o %s would overwrite the recording itself", output);
	return NULL;
}

static struct error *report_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct printer *printer = session_printer_new(session);
	struct selection selection = { .next = &printer->consumer,
				       session->arena,
				       settings->events,
				       settings->filter,
				       settings->tids,
				       settings->cpus,
				       settings->from_ns,
				       settings->to_ns };
	struct recording *recording;
	struct summary summary = { 0 };
	struct consumer *consumer;
	struct error *error;

	if (selection.until && selection.until < selection.from)
		return error_usage("--to is before --from");
	for (size_t i = 1; i < settings->operands.count; i++)
		vector_push(session->arena, &selection.events, settings->operands.items[i]);
	TRY(selection_start(&selection, &consumer));
	TRY(recording_open(session->arena, settings->operands.items[0], &recording));
	TRY(output_check(recording, settings->output));
	/* Text is rounded to microseconds, and the range is meant as it is printed. */
	selection.from -= selection.from >= 500 ? 500 : 0;
	selection.until += selection.until ? 499 : 0;
	printer->kallsyms = recording->kallsyms;
	printer->constants = &recording->constants;
	TRY(sink_open(session->arena, settings->output, &printer->sink));
	interrupt_catch();
	error = recording_play(recording, consumer, settings->event_limit, &summary);
	if (summary.lost || summary.missed || (summary.lost_is_minimum && !error))
		session_summary_report(session, printer->consumer.shown, &summary, "");
	return error
		       ?: interrupt_requested() ||
				  (consumer->limit && consumer->shown >= consumer->limit)
			  ? NULL
			  : selection_check(&selection);
}

const struct command command_report = {
	"report",
	"FILE [EVENT]...",
	"print a recording",
	"FILE is a trace.dat from ftctl or trace-cmd, or ftrace's text; - is standard input. An "
	"EVENT\n"
	"is '[SYSTEM:]NAME [if FILTER]', with globs. It needs neither root nor tracefs.\n",
	"  ftctl report trace.dat 'sched_switch if prev_comm == \"make\"' --from 12.5 --to 13\n"
	"  ftctl report -f chrome -o timeline.json trace.dat\n"
	"  cat /sys/kernel/tracing/trace_pipe | ftctl report -f json -\n",
	"event filter tids cpus from to events format output fail-on-loss",
	1,
	ANY_NUMBER,
	report_run,
	true,
};
