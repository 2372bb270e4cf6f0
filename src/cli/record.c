#include "command.h"

static struct error *slow_check(const struct settings *settings)
{
	if (!settings->slow_probe && !settings->operands.count)
		return error_usage("record needs a PROBE, or --slow");
	if (!settings->slow_probe)
		return options_refuse(settings, "over", "says how long a call of --slow may take");
	if (!settings->over_ns)
		return error_usage("--slow needs --over, which says what is slow");
	if (!settings->ring_bytes)
		return error_usage("--slow needs --ring, which says how much to keep of what led "
				   "up to the call");
	return options_refuse(settings, "start",
			      "could switch the ring on again after the slow call");
}

static struct error *probes_plan(struct session *session, struct capture_job *job)
{
	const struct settings *settings = &session->settings;
	struct slow_request request = { settings->slow_probe, settings->over_ns,
					settings->operands };

	if (!request.probe)
		return probes_record(&session->context, job->plan, &settings->operands);
	return slow_watch_plan(&session->context, job->plan, &job->capture, &request, &job->slow);
}

static struct error *record_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct capture_job job;

	TRY(slow_check(settings));
	if (settings->ring_bytes && settings->buffer_bytes)
		return error_usage("--ring is the buffer's size: leave out -b");
	if (settings->ring_bytes)
		TRY(options_refuse(settings, "events",
				   "keeps the first events, and --ring the newest"));
	settings->buffer_bytes = settings->ring_bytes ?: settings->buffer_bytes;
	TRY(capture_job_start(session, false, &job));
	job.capture.record_path = settings->output ?: "trace.dat";
	job.capture.owns_stdout = output_is_stdout(job.capture.record_path);
	job.capture.keeps_ring = settings->ring_bytes != 0;
	job.capture.compresses = settings->compresses;
	session->context.keeps_names = true;
	TRY(probes_plan(session, &job));

	if (!job.plan->borrowed.count)
		TRY(options_refuse(settings, "depth", "is for a call graph: graph:FUNCTION"));
	return capture_job_run(session, &job, NULL);
}

const struct command command_record = {
	.name = "record",
	.operands = "[PROBE]... [-- COMMAND]",
	.summary = "write events to a trace.dat file",
	.description = "`ftctl report` and `trace-cmd report` print it on any machine. The default "
		       "file is trace.dat.\nWith --ring, only the newest events are kept. They are "
		       "written at the end, on --stop, and\non SIGUSR1: first to FILE, and then to "
		       "FILE.1, FILE.2 and so on.\n"
		       "--slow writes them after the first call that lasts as long as --over. Its "
		       "PROBE is as for\n"
		       "`latency`, and is recorded too.\n",
	.examples =
		"  ftctl record -o build.dat 'sched:*' 'k:vfs_read count' -- make\n"
		"  ftctl record -o hang.dat --ring 16M --stop 'k:oom_kill_process' 'block:*'\n"
		"  ftctl record --ring 16M --slow syscall:fsync --over 200ms 'block:*' 'sched:*'\n",
	.options = "recording ring kstack ustack depth command pid all start stop buffer-size "
		   "duration cpus fail-on-loss dry-run " PROBE_OPTIONS
		   " | slow slow-over " TASK_OPTIONS " verbose-ways stack-size events compress",

	.most = ANY_NUMBER,
	.run = record_run,
};
