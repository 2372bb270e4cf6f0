#include "command.h"

static struct error *report_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct selection *selection = &settings->selection;

	selection->arena = session->arena;
	TRY(selection_range_parse(selection, settings->from_time, settings->to_time));
	for (size_t i = 1; i < settings->operands.count; i++)
		vector_push(session->arena, &selection->events, settings->operands.items[i]);
	selection->cpus = settings->cpus;
	return recording_job_run(session, settings->operands.items[0],
				 session_printer_new(session));
}

const struct command command_report = {
	.name = "report",
	.operands = "FILE [EVENT]...",
	.summary = "print a recording",
	.description = "FILE is a trace.dat from ftctl or trace-cmd, of any machine; ftrace's "
		       "text; or what systrace or\n"
		       "atrace wrote. - is standard input. An EVENT is '[SYSTEM:]NAME [if "
		       "FILTER]', with globs.\n"
		       "It needs neither root nor tracefs.\n",
	.examples = "  ftctl report trace.dat 'sched_switch if prev_comm == \"make\"' --from 12.5 "
		    "--to 13\n"
		    "  ftctl report -f chrome -o timeline.json trace.dat\n"
		    "  cat /sys/kernel/tracing/trace_pipe | ftctl report -f json -\n",
	.options = "event filter tids cpus from to kstack ustack depth over events format output "
		   "fail-on-loss | cgroup sysroot",
	.least = 1,
	.most = ANY_NUMBER,
	.run = report_run,
	.formats = "chrome folded svg",
};
