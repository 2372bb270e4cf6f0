/* The command that runs scripts. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/script/script.h"
#include "terminal.h"

#define SHELL_METACHARACTERS "|&;<>()$`\\\"'*?[#~\n"

static const struct script_tool *tool_find(const char *name)
{
	for (const struct script_tool *tool = script_tools; tool->name; tool++)
		if (text_equal(tool->name, name))
			return tool;
	return NULL;
}

static struct error *tool_absence_error(struct arena *arena, struct error *error, const char *name)
{
	string_list names = { 0 };

	if (strchr(name, '{'))
		return error_hint(error, "a script's text goes after -e");
	for (const struct script_tool *tool = script_tools; tool->name; tool++)
		vector_push(arena, &names, tool->name);
	return strpbrk(name, "/.") ? error : suggest_among(error, name, &names, "built-in tools");
}

/* A tool's first line says what it does. */
static struct error *tools_print(struct session *session)
{
	const string_list *operands = &session->settings.operands;
	const struct script_tool *tool;
	auto_buffer struct buffer out = { 0 };

	TRY(options_allow_only(&session->settings, "tools output format",
			       "does not go with --tools"));
	if (session->format != FORMAT_TEXT)
		return error_usage("--tools prints only text");
	if (operands->count > 1)
		return error_usage("--tools takes one name");
	if (!operands->count) {
		for (tool = script_tools; tool->name; tool++)
			buffer_printf(&out, "%-11s %.*s\n", tool->name,
				      (int)strcspn(tool->text, "\n") - 3, tool->text + 3);
		return session_print(session, &out);
	}
	tool = tool_find(*operands->items);
	if (!tool)
		return tool_absence_error(
			session->arena, error_new("there is no built-in tool %s", *operands->items),
			*operands->items);
	buffer_add_text(&out, tool->text);
	return session_print(session, &out);
}

/* One byte more than a script may have is enough to refuse it. */
static struct error *text_read(struct arena *arena, const char *path,
			       struct script_request *request)
{
	auto_close int fd =
		text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	char *text = arena_alloc(arena, SCRIPT_SIZE_MAX + 1);
	ssize_t count = -1;

	request->text = text;
	while (fd >= 0 &&
	       (count = read(fd, text + request->size, SCRIPT_SIZE_MAX + 1 - request->size)) > 0)
		request->size += count;
	if (count < 0)
		return tool_absence_error(arena, error_errno("cannot read %s", path), path);
	return NULL;
}

/* A file of that name comes before a tool. */
static struct error *script_load(struct session *session)
{
	struct script_request *request = &session->settings.script;
	string_list words = session->settings.operands;
	const struct script_tool *tool;
	struct stat status;

	request->name = "-e";
	request->parameters = words;
	if (!request->text && !words.count)
		return error_usage("run needs a script's file, a tool's name, or -e 'TEXT'");
	if (!request->text) {
		request->name = *words.items;
		request->parameters = strings_after_first(&words);
		tool = tool_find(request->name);
		if (!tool || (stat(request->name, &status) == 0 && !S_ISDIR(status.st_mode)))
			return text_read(session->arena, request->name, request);
		request->text = tool->text;
	}
	request->size = strlen(request->text);
	return NULL;
}

static struct error *probes_print(struct session *session)
{
	struct settings *settings = &session->settings;
	const char *pattern = settings->operands.count ? *settings->operands.items : "*";
	bool is_pattern = !settings->script.text && !tool_find(pattern) &&
			  !text_before(session->arena, pattern, ".bt");
	auto_buffer struct buffer out = { 0 };
	struct script *script;
	string_list names;

	TRY(options_allow_only(settings,
			       "list program pid verbose quiet no-warnings unsafe dialect format "
			       "output " PROBE_OPTIONS,
			       "is for running a script, and -l only lists"));
	if (is_pattern && settings->operands.count > 1)
		return error_usage("-l takes one pattern");
	if (is_pattern && pattern_names_type(pattern))
		return session_type_list(session, pattern);
	if (session->format != FORMAT_TEXT)
		return error_hint(error_usage("-l lists probes only as text"),
				  "for JSON: ftctl list -f json");
	if (is_pattern) {
		TRY(script_probes_list(&session->context, pattern, settings->verbose, &out));
		return session_print(session, &out);
	}
	settings->script.is_unsafe = true;
	settings->script.child = getpid();
	TRY(script_load(session));
	TRY(script_compile(&session->context, &settings->script, &script));
	names = script_probe_names(script);
	/* BEGIN and the like have no fields, and are in no list. */
	vector_each(name, &names)
		if (!settings->verbose ||
		    error_drop(script_probes_list(&session->context, *name, true, &out)))
			buffer_printf(&out, "%s\n", escape_terminal_copy(session->arena, *name));
	return session_print(session, &out);
}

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
	if (settings->hides_warnings)
		session->context.reporter = quiet_reporter_new(session->arena);
	if (settings->lists_tools)
		return tools_print(session);
	if (settings->lists_probes)
		return probes_print(session);
	TRY(script_load(session));
	request->in_user_space = settings->in_user_space;
	request->verbose = settings->verbose;
	settings->whole_system = session->counts_no_events = true;
	session->remedies[LOSS_OVERSIZED] = "read fewer strings in one probe, or bytes with buf()";
	session->remedies[LOSS_TABLE_FULL] = "the script keeps or counts too many keys for the "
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
		   "format output dry-run force max-probes btf vmlinux | stack-size dialect",
	.most = ANY_NUMBER,
	.run = run_run,
};
