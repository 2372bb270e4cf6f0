#include "command.h"
#include "ftctl/base/text.h"

static bool need_reader(struct session *session, const string_list *probes)
{
	return vector_any(text, probes, probe_text_needs_reader(&session->context, *text));
}

/* The triggers that copy a user stack would nest in the chain's, on the kernel's small stack. */
static const char *chain_limit(struct session *session)
{
	const struct objtrace_request *request = &session->settings.objtrace;

	if (capture_needs_reader(session) ||
	    probe_text_needs_reader(&session->context, request->source) ||
	    need_reader(session, &request->at) || need_reader(session, &request->until))
		return "as the kernel cannot test all that is asked";
	return session->settings.ustack ? "to take user stacks" : NULL;
}

/* Without a chain, an object's end must be recorded wherever and whenever it comes. */
static struct error *job_start(struct session *session, struct capture_job *job)
{
	struct settings *settings = &session->settings;
	struct objtrace_request *request = &settings->objtrace;

	request->chain_limit = chain_limit(session);
	if (!request->chain_limit && !features_lack_chain(session->context.features))
		return capture_job_start(session, true, job);
	request->start = settings->start;
	request->stop = settings->stop;
	request->ends_at_stop =
		!settings->start && !settings->command.count && !settings->shell_command;
	request->cpus = settings->cpus;
	settings->start = settings->stop = NULL;
	TRY(capture_job_start(session, true, job));
	job->capture.cpus = (int_list){ 0 };
	return NULL;
}

static struct error *objtrace_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct objtrace_request *request = &settings->objtrace;
	enum objtrace_view view = settings->changes ? VIEW_CHANGES : VIEW_STEPS;
	struct objtrace *objtrace;
	struct capture_job job;

	if (settings->changes && settings->summary)
		return error_usage("choose one of --changes and --summary");
	if (settings->changes && settings->operands.count < 2)
		return error_usage("--changes needs a field to watch");
	if (request->address && request->count)
		return error_usage("choose one of --object and --count");
	if (settings->summary)
		view = VIEW_PATHS;
	request->source = settings->operands.items[0];
	request->fields = strings_after_first(&settings->operands);
	request->max_objects = request->max_objects ?: MAX_OBJECTS_DEFAULT;
	TRY(job_start(session, &job));
	TRY(objtrace_plan(&session->context, job.plan, request, &objtrace));
	job.stacks_instance = objtrace_instance(objtrace);
	session->stacks.has_strangers = job.stacks_instance != job.plan->task_instance;
	return capture_job_run(
		session, &job,
		objtrace_printer_new(session->arena, objtrace, view, session->reporter));
}

const struct command command_objtrace = {
	.name = "objtrace",
	.operands = "PROBE [FIELD]... [-- COMMAND]",
	.summary = "follow objects from function to function",
	.description = "An object is picked up at PROBE: it is the pointer that the fields start "
		       "from. Its fields\nare then shown at every function that takes it, in any "
		       "task or interrupt, until it ends.\n",
	.examples = "  ftctl objtrace k:bio_add_page 'bio->bi_iter.bi_size' -- cat FILE\n"
		    "  ftctl objtrace --count 1 --changes --only 'vfs_*' 'k:vfs_read if count == "
		    "512' 'file->f_pos'\n"
		    "  ftctl objtrace ur:./app:job_new 'retval->state' --until u:./app:job_free -- "
		    "./app\n",
	.options = "count object only skip at until changes summary max-objects " CAPTURE_OPTIONS
		   " | verbose-ways kstack ustack stack-size",
	.least = 1,
	.most = ANY_NUMBER,
	.run = objtrace_run,
};
