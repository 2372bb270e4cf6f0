#include "command.h"
#include "ftctl/base/text.h"

static struct error *trace_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct capture_job job;

	TRY(capture_job_start(session, false, &job));
	TRY(probes_record(&session->context, job.plan, &settings->operands));
	if ((settings->over_ns || settings->depth) && !job.plan->borrowed.count)
		return error_hint(
			error_usage("--depth and --over are for a call graph: graph:FUNCTION"),
			"for one function's slow calls: ftctl latency k:FUNCTION --over TIME");
	if (format_is_flame(session->format) && !settings->ustack && !job.plan->traces_functions)
		settings->kstack = true;
	return capture_job_run(session, &job, session_printer_new(session));
}

const struct command command_trace = {
	.name = "trace",
	.operands = "PROBE... [-- COMMAND]",
	.summary = "print events as they happen",
	.description =
		"It works in a private instance, and leaves nothing behind. A probe is one word:\n"
		"\n"
		"  TARGET [[NAME=]EXPR[:TYPE]]... [if FILTER]\n"
		"\n"
		"  t:sched:sched_switch        a tracepoint, or any event that exists\n"
		"  k:vfs_read, kr:vfs_read     a kernel function, and its return\n"
		"  u:./app:main, ur:libc:read  a program's function, and its return\n"
		"  usdt:./app:provider:name    a USDT probe\n"
		"  func:vfs_*                  the function tracer\n"
		"  graph:vfs_read              all that a function calls, with durations\n"
		"  'p:name vfs_read %dx'       a line in the kernel's own syntax\n",
	.examples =
		"  ftctl trace t:sched:sched_process_exec\n"
		"  ftctl trace 'k:vfs_write file:path' 'kr:vfs_write retval:errno if retval < 0'\n"
		"  ftctl trace 'k:vfs_read file->f_pos count if count > 512' kr:vfs_read -- "
		"cat /etc/passwd\n"
		"  ftctl trace -f json -p 1234 'usdt:*:query__start query=arg1:string'\n",
	.options = "kstack ustack depth over " CAPTURE_OPTIONS " | verbose-ways stack-size",
	.least = 1,
	.most = ANY_NUMBER,
	.run = trace_run,
	.formats = "chrome folded svg",
};
