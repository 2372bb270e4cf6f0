#include "command.h"

static struct error *profile_check(const struct session *session)
{
	const struct settings *settings = &session->settings;
	const struct profile_request *request = &settings->profile;

	if (request->off_cpu && request->wall)
		return error_usage("--wall has the waits of --off-cpu too: give only one of them");
	if (request->wakers && !profile_has_waits(request))
		return error_usage("--wakers needs --off-cpu or --wall");
	if (profile_has_waits(request) &&
	    (settings->cpus.count || settings->start || settings->stop))
		return error_usage("a wait can end on any CPU and at any time, so --off-cpu and "
				   "--wall go with neither -C, --start nor --stop");
	if (request->top && format_is_flame(session->format))
		return error_usage(
			"--top is for the table of functions, which a flame graph lacks");
	return NULL;
}

static struct error *profile_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct capture_job job;

	TRY(profile_check(session));
	settings->kstack = settings->ustack = true;
	TRY(capture_job_start(session, false, &job));
	session->stacks.consumer_counts_cuts = session->context.sums_functions = true;
	session->stacks.has_strangers = settings->profile.wakers;
	TRY(profile_plan(&settings->profile, &session->context, job.plan));
	return capture_job_run(session, &job,
			       profile_printer_new(&settings->profile, &job.capture, job.plan));
}

const struct command command_profile = {
	.name = "profile",
	.operands = "[-- COMMAND]",
	.summary = "show where the time goes, on and off the CPU, by whole stacks",
	.description = "It samples at each tick of the scheduler. A function's own share is the "
		       "time in itself, and its\n"
		       "total share includes what it calls. -n counts samples and waits.\n",
	.examples = "  ftctl profile -d 10s\n"
		    "  ftctl profile -f svg -o make.svg -- make\n"
		    "  ftctl profile --off-cpu --wakers -p 4242 -d 30s\n",
	.options = "off-cpu wall wakers top-functions stack-size verbose-ways " CAPTURE_OPTIONS,
	.run = profile_run,
	.formats = "folded svg",
};
