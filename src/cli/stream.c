/* The commands for a buffer that outlives ftctl: stream, on and off. */
#include "command.h"

static struct error *stream_command_run(struct session *session)
{
	if (session->format == FORMAT_CHROME)
		return stream_job_run(session, session_printer_new(session));
	return stream_job_run(
		session, objtrace_printer_new(session->arena, NULL, VIEW_STEPS, session->reporter));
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
	"stream",
	"",
	"print the events in the trace buffer, and consume them",
	"It reads whatever is enabled, by ftctl or anyone else, as `cat trace_pipe` does.\n",
	"  ftctl stream\n"
	"  ftctl stream --no-follow -f json --instance disk\n",
	"no-follow instance " READING_OPTIONS,
	0,
	0,
	stream_command_run,
	"chrome",
};

const struct command command_on = {
	"on",
	"",
	"let the trace buffer record",
	NULL,
	"  ftctl on\n  ftctl on --instance disk\n",
	"instance dry-run",
	0,
	0,
	on_run,
};

const struct command command_off = {
	"off",
	"",
	"stop the trace buffer from recording",
	"Probes stay armed, and triggers still fire.\n",
	"  ftctl off\n  ftctl off --instance disk\n",
	"instance dry-run",
	0,
	0,
	off_run,
};
