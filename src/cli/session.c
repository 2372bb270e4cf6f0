/* What all commands have in common. */
#include <unistd.h>

#include "command.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/output/flame.h"
#include "ftctl/output/timeline.h"
#include "ftctl/symbols/process.h"

/* A command offers text, json, and those in its `formats`. */
static const struct {
	const char *name;
	struct printer *(*printer_new)(struct arena *arena);
} formats[] = {
	[FORMAT_TEXT] = { "text", line_printer_new },
	[FORMAT_JSON] = { "json", line_printer_new },
	[FORMAT_CHROME] = { "chrome", timeline_printer_new },
	[FORMAT_FOLDED] = { "folded", flame_printer_new },
	[FORMAT_SVG] = { "svg", flame_printer_new },
	[FORMAT_PCAPNG] = { "pcapng" }, /* `packet` has its own printer */
};

static struct error *instance_check(struct arena *arena, const char **name)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+@:,=";

	*name = text_trim(arena, *name);
	if (**name == '.' || (*name)[strspn(*name, allowed)])
		return error_hint(error_usage("'%s' cannot be the name of an instance", *name),
				  "use letters, digits, _ and -");
	return NULL;
}

static struct error *format_choose(struct session *session, const struct command *command)
{
	struct arena *arena = session->arena;
	string_list offered = text_split(arena, command_formats(arena, command), " ");
	const char *name = text_trim(arena, session->settings.format ?: "text");
	const char *ending = strrchr(session->settings.output ?: "", '.');

	if (!text_listed(&offered, name))
		return suggest_among(error_usage("%s has no format '%s'", command->name, name),
				     name, &offered, "formats");
	if (!session->settings.format && ending && text_listed(&offered, ending + 1) &&
	    !text_equal(ending + 1, name))
		report_note(session->reporter, "%s gets plain text: add -f %s for that format",
			    session->settings.output, ending + 1);
	while (!text_equal(formats[session->format].name, name))
		session->format++;
	return NULL;
}

struct printer *session_printer_new(struct session *session)
{
	return formats[session->format].printer_new(session->arena);
}

/* Only text has colour, and not that of a script, which is bpftrace's. */
static void colour_choose(const struct session *session, const struct command *command)
{
	bool is_stdout = text_equal(session->settings.output ?: "-", "-");

	if (session->format == FORMAT_TEXT && command != &command_run)
		colour_choose_for_data(session->settings.colour,
				       is_stdout && isatty(STDOUT_FILENO));
}

void session_context_make(struct session *session)
{
	const struct settings *settings = &session->settings;
	struct arena *arena = session->arena;

	session->tracefs = tracefs_find(arena);
	session->context = (struct probe_context){
		arena,
		session->reporter,
		catalog_new(arena, &session->tracefs->files),
		kallsyms_new(arena, "/proc/kallsyms"),
		.types_path = settings->types_path,
		.pids = settings->pids,
		.force = settings->force,
		.verbose = settings->verbose,
		.string_size = settings->string_size ?: STRING_SIZE_DEFAULT,
		.max_probes = settings->max_probes ?: MAX_PROBES_DEFAULT,
		.graph_depth = settings->depth,
	};
	session->context.features =
		features_new(arena, &session->tracefs->files, session->context.kallsyms);
}

/* A thread stands for its process. */
static struct error *processes_find(struct arena *arena, int_list *pids)
{
	int_list processes = { 0 };

	vector_each(pid, pids) {
		pid_t process = process_of_thread(*pid);

		if (!process)
			return error_new("there is no process %d", *pid);
		if (!number_listed(&processes, process))
			vector_push(arena, &processes, process);
	}
	*pids = processes;
	return NULL;
}

struct error *session_start(struct session *session, const struct command *command)
{
	struct settings *settings = &session->settings;
	struct arena *arena = session->arena;

	TRY(format_choose(session, command));
	colour_choose(session, command);
	if (settings->instance)
		TRY(instance_check(arena, &settings->instance));
	TRY(processes_find(arena, &settings->pids));
	session_context_make(session);
	session->self_test = self_test_new(arena, session->tracefs, session->reporter);
	if (!settings->dry_run)
		features_tester_set(session->context.features, &session->self_test->tester);
	TRY(features_take_away(session->context.features, getenv("FTCTL_WITHOUT") ?: ""));
	session->context.arms_nothing = command == &command_list || settings->input;
	if (settings->types_path && !context_kernel_types(&session->context))
		return error_new("%s", session->context.kernel_types_problem);
	return NULL;
}

struct error *session_print(struct session *session, struct buffer *text)
{
	const char *path = session->settings.dry_run ? NULL : session->settings.output;
	struct sink *sink;

	TRY(sink_open(session->arena, path, &sink));
	buffer_add(&sink->buffer, buffer_text(text), text->length);
	return sink_flush(sink);
}
