#include "command.h"

static struct error *why_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct why_request *request = &settings->why;
	struct capture_job job;
	struct why *why;

	request->has_command = settings->command.count || settings->shell_command;
	if (request->reruns && !request->has_command)
		return error_usage("--rerun needs a command");
	TRY(capture_job_start(session, false, &job));
	request->probes = settings->operands;
	if (settings->start && settings->stop)
		request->stops = &job.stops;
	/* A call may move between CPUs, and all of it is needed. */
	request->cpus = job.capture.cpus;
	job.capture.cpus = (int_list){ 0 };
	job.capture.may_rerun = request->reruns;
	session->remedies[LOSS_OVERRUN] =
		"give the buffers more room with -b, or choose fewer tasks";
	TRY(why_plan(&session->context, job.plan, request, &why));
	return capture_job_run(session, &job, why_printer_new(why));
}

const struct command command_why = {
	.name = "why",
	.operands = "PROBE... [-- COMMAND]",
	.summary = "show where the errors of a call begin",
	.description =
		"For each failing call of a system call or a kernel function, it prints the "
		"functions that\nthe error came up through, starting where it began. The kernel is "
		"slower while it runs.\n",
	.examples = "  ftctl why syscall:mount -- mount -t tmpfs -o size=abc x /mnt\n"
		    "  ftctl why --error EACCES,EPERM -p 1234 'syscall:openat filename'\n"
		    "  ftctl why -n 1 'k:vfs_write if count > 4096'\n",
	.options = "error rerun watch " CAPTURE_OPTIONS " verbose-ways",
	.least = 1,
	.most = ANY_NUMBER,
	.run = why_run,
};
