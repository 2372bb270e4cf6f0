/* The command that runs scripts. */
#include <unistd.h>

#include "command.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/script/script.h"
#include "run.h"
#include "terminal.h"

#define SHELL_METACHARACTERS "|&;<>()$`\\\"'*?[#~\n"

/* A command that needs no shell gets none, so that cpid is the command itself. */
static struct error *command_prepare(struct session *session, struct capture_job *job)
{
	struct settings *settings = &session->settings;
	const char *line = settings->shell_command ?: "";
	string_list words = text_split(session->arena, line, BLANKS);

	if (words.count && !strpbrk(line, SHELL_METACHARACTERS) && !strchr(*words.items, '=')) {
		settings->command = words;
		settings->shell_command = NULL;
	}
	settings->script.child_is_shell = settings->shell_command != NULL;
	TRY(capture_job_start(session, false, job));
	if (settings->dry_run)
		settings->script.child = settings->command.count ? getpid() : 0;
	else if (settings->command.count)
		TRY(capture_command_fork(&job->capture, session->arena, &settings->script.child));
	return NULL;
}

static struct error *flush_mode_parse(struct arena *arena, const char *mode, bool *is_at_once)
{
	string_list modes = text_split(arena, "line full none", " ");

	*is_at_once = mode && !text_equal(mode, "full");
	if (!mode || text_listed(&modes, mode))
		return NULL;
	return suggest_among(error_usage("-B: '%s' is not one of its values", mode), mode, &modes,
			     "values");
}

static struct error *dialect_parse(struct arena *arena, const char *option, enum dialect *dialect)
{
	string_list names = text_split(arena, "0.17 new", " ");
	const char *name = option ?: getenv("FTCTL_DIALECT") ?: "";

	*dialect = text_equal(name, "new") ? DIALECT_NEW : DIALECT_0_17;
	if (!*name || text_listed(&names, name))
		return NULL;
	return suggest_among(error_usage("%s: '%s' is not one of its values",
					 option ? "--dialect" : "FTCTL_DIALECT", name),
			     name, &names, "values");
}

static struct error *run_run(struct session *session)
{
	struct settings *settings = &session->settings;
	struct script_request *request = &settings->script;
	struct capture_job job = { 0 };
	struct script *script;

	TRY(flush_mode_parse(session->arena, settings->flush_mode, &request->flushes_at_once));
	TRY(dialect_parse(session->arena, settings->dialect, &request->dialect));
	request->reporter = session->reporter;
	request->banner_stream = stderr;
	request->verbose = settings->verbose;
	session->context.debug_folders = text_split(
		session->arena, text_join(session->arena, &settings->debug_folders, ":"), ":");
	if (request->warns_of_misses)
		TRY(options_refuse(settings, "no-warnings",
				   "leaves out the warnings that -k asks for"));
	if (settings->hides_warnings)
		session->context.reporter = quiet_reporter_new(session->arena);
	if (settings->lists_tools)
		return tools_print(session);
	if (settings->lists_probes)
		return probes_print(session);
	TRY(script_load(session));
	request->in_user_space = settings->in_user_space;

	settings->whole_system = session->counts_no_events = true;
	session->remedies[LOSS_OVERSIZED] = "read fewer strings in one probe, or bytes with buf()";
	session->remedies[LOSS_TABLE_FULL] = "new keys came too fast for the "
					     "kernel; --user-space moves counting out of it";
	if (settings->shell_command || settings->pids.count || settings->dry_run)
		TRY(command_prepare(session, &job));
	TRY(script_compile(&session->context, request, &script));
	if (!job.plan && !script_needs_kernel(script)) {
		TRY(timers_job_run(session, script_printer(script)));
	} else {
		if (!job.plan)
			TRY(command_prepare(session, &job));
		TRY(script_plan(script, job.plan, &session->stacks, &job.stacks_instance));
		TRY(capture_job_run(session, &job, script_printer(script)));
	}
	session->status = script_status(script) ?: session->status;
	return NULL;
}

const struct command command_run = {
	.name = "run",
	.operands = "[SCRIPT] [ARGUMENT]...",
	.summary = "run a bpftrace script, or a built-in tool, with no eBPF",
	.description = "SCRIPT is a file, - for standard input, or the name of a tool. The "
		       "arguments are $1, $2 and so on.\n",
	.examples = "  ftctl run -e 'tracepoint:syscalls:sys_enter_openat { printf(\"%s %s\\n\", "
		    "comm, str(args.filename)); }'\n"
		    "  ftctl run /usr/sbin/tcplife.bt\n"
		    "  ftctl run disksnoop -d 10s\n"
		    "  ftctl run -lv 'tracepoint:sched:*'\n",
	.options = "program script-command script-pid duration list tools verbose quiet "
		   "no-warnings flush unsafe raw user-space stop-on-loss fail-on-loss buffer-size "
		   "format output dry-run force max-probes btf vmlinux | stack-size dialect "
		   "warnings probe-filter include-dir include debuginfo usdt-file-activation",
	.most = ANY_NUMBER,
	.run = run_run,
	.refusals = run_refusals,
};
