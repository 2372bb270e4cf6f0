/* The commands for a buffer that outlives ftctl: stream, on and off. */
#include "command.h"

#include "ftctl/tracefs/journal.h"

static struct error *stream_command_run(struct session *session)
{
	struct plan *plan = plan_new(session->arena, session->settings.instance);
	struct printer *printer;

	if (session->format != FORMAT_TEXT && session->format != FORMAT_JSON)
		return stream_job_run(session, session_printer_new(session));
	printer = objtrace_printer_new(session->arena, NULL, VIEW_STEPS, session->reporter);
	TRY(stream_job_run(session, printer));
	objtrace_counts_settle(printer, plan);
	plan->must_complete = true;
	return error_unless(ENOENT, plan_apply(session->tracefs, plan, session->reporter));
}

static struct error *recording_switch(struct session *session, const char *state)
{
	struct plan *plan;

	TRY(session_plan_new(session, true, &plan));
	plan_set(plan, PHASE_START, plan->instance, "tracing_on", state);
	return session_plan_apply(session, plan);
}

static struct error *on_run(struct session *session)
{
	return recording_switch(session, "1");
}

static struct error *off_run(struct session *session)
{
	return recording_switch(session, "0");
}

const struct command command_stream = {
	.name = "stream",
	.operands = "",
	.summary = "print the events in the trace buffer, and consume them",
	.description = "It reads whatever is enabled, by ftctl or anyone else, as `cat trace_pipe` "
		       "does.\n",
	.examples = "  ftctl stream\n"
		    "  ftctl stream --no-follow -f json --instance disk\n",
	.options = "no-follow instance " READING_OPTIONS,
	.run = stream_command_run,
	.formats = "chrome",
};

const struct command command_on = {
	.name = "on",
	.operands = "",
	.summary = "let the trace buffer record",
	.examples = "  ftctl on\n  ftctl on --instance disk\n",
	.options = "instance dry-run",
	.run = on_run,
};

const struct command command_off = {
	.name = "off",
	.operands = "",
	.summary = "stop the trace buffer from recording",
	.description = "Probes stay armed, and triggers still fire.\n",
	.examples = "  ftctl off\n  ftctl off --instance disk\n",
	.options = "instance dry-run",
	.run = off_run,
};
