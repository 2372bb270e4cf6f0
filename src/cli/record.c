#include "command.h"

static struct error *record_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct capture_job job;

	if (settings->ring_bytes && settings->buffer_bytes)
		return error_usage("--ring is the buffer's size: leave out -b");
	settings->buffer_bytes = settings->ring_bytes ?: settings->buffer_bytes;
	TRY(capture_job_start(session, false, &job));
	job.capture.record_path = settings->output ?: "trace.dat";
	job.capture.keeps_ring = settings->ring_bytes != 0;
	TRY(probes_record(&session->context, job.plan, &settings->operands));
	if (!job.plan->borrowed.count)
		TRY(options_refuse(settings, "depth", "is for a call graph: graph:FUNCTION"));
	return capture_job_run(session, &job, NULL);
}

const struct command command_record = {
	.name = "record",
	.operands = "PROBE... [-- COMMAND]",
	.summary = "write events to a trace.dat file",
	.description = "`ftctl report` and `trace-cmd report` print it on any machine. The default "
		       "file is trace.dat.\nWith --ring, only the newest events are kept. They are "
		       "written at the end, on --stop, and\non SIGUSR1: first to FILE, and then to "
		       "FILE.1, FILE.2 and so on.\n",
	.examples = "  ftctl record -o build.dat 'sched:*' 'k:vfs_read count' -- make\n"
		    "  ftctl record -o hang.dat --ring 16M --stop 'k:oom_kill_process' 'block:*'\n",
	.options = "recording ring kstack ustack depth command pid all start stop buffer-size "
		   "duration cpus fail-on-loss dry-run " PROBE_OPTIONS " | verbose-ways",
	.least = 1,
	.most = ANY_NUMBER,
	.run = record_run,
};
