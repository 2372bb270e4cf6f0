/* Says what this machine can do. It only reads. */
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "ftctl/symbols/process.h"
#include "ftctl/tracefs/kernel_switches.h"
#include "ftctl/tracefs/ownership.h"

struct checkup {
	struct session *session;
	struct arena *arena;
	struct table table;
	struct buffer json;
};

static void finding_add(struct checkup *checkup, const char *name, bool is_ok, const char *detail,
			const char *remedy)
{
	struct buffer *out = &checkup->json;

	remedy = is_ok ? NULL : remedy;
	table_row_add(&checkup->table, (const char *[]){ is_ok ? "ok" : "NO", name, detail });
	if (remedy)
		table_row_add(&checkup->table, (const char *[]){ "", "", remedy });
	buffer_printf(out, "{\"check\":\"%s\",\"ok\":%s,\"detail\":", name,
		      is_ok ? "true" : "false");
	escape_json_text(out, detail);
	if (remedy) {
		json_key_add(out, "remedy");
		escape_json_text(out, remedy);
	}
	buffer_add_text(out, "}\n");
}

static bool outcome_add(struct checkup *checkup, const char *name, struct error *error,
			const char *detail)
{
	finding_add(checkup, name, !error, error ? error->message : detail,
		    error ? error->hint : NULL);
	return !error_drop(error);
}

static const char *file_text(const struct checkup *checkup, const char *path)
{
	char *text = "";

	error_drop(tracefs_read(checkup->session->tracefs, checkup->arena, path, &text));
	return text;
}

/* BTF has a row too, but is tried even where tracefs cannot be read. */
static void features_check(struct checkup *checkup)
{
	struct session *session = checkup->session;

	for (enum feature feature = FEATURE_NONE + 1; feature < FEATURE_COUNT; feature++) {
		const struct feature_row *row = &feature_rows[feature];

		if (feature != FEATURE_BTF && (!row->is_detail || session->settings.verbose))
			finding_add(checkup, row->name,
				    feature_is_present(session->context.features, feature),
				    row->use,
				    arena_printf(checkup->arena, "it needs a kernel with %s",
						 row->option));
	}
}

static void others_check(struct checkup *checkup, const struct capture_census *census)
{
	struct arena *arena = checkup->arena;
	const char *tracer = text_trim(arena, file_text(checkup, "current_tracer"));
	size_t enabled = text_split(arena, file_text(checkup, "set_event"), "\n").count;
	string_list signs = { 0 }, instances = { 0 }, groups = { 0 };
	definition_list definitions = { 0 };

	error_drop(tracefs_list(checkup->session->tracefs, arena, "instances", &instances));
	error_drop(catalog_definitions(checkup->session->context.catalog, arena, &definitions));
	if (enabled)
		vector_push(arena, &signs,
			    arena_printf(arena, "%zu event%s armed at the top level", enabled,
					 text_plural(enabled)));
	if (*tracer && !text_equal(tracer, "nop"))
		vector_push(arena, &signs, arena_printf(arena, "the tracer %s", tracer));
	vector_each(definition, &definitions)
		if (!capture_of_event(arena, definition->event) &&
		    !text_listed(&groups, definition->event.system))
			vector_push(arena, &groups, definition->event.system);
	if (groups.count)
		vector_push(arena, &signs,
			    arena_printf(arena, "probes in %s", text_join_some(arena, &groups, 5)));
	vector_each(instance, &instances)
		if (!capture_of_name(arena, *instance))
			vector_push(arena, &signs,
				    arena_printf(arena, "the instance %s", *instance));
	vector_each(capture, &census->running)
		vector_push(arena, &signs, arena_printf(arena, "the running capture %s", *capture));
	finding_add(checkup, "other tracing", true,
		    signs.count ? text_join(arena, &signs, "; ") : "none that tracefs shows", NULL);
}

static void tracefs_check(struct checkup *checkup)
{
	struct session *session = checkup->session;
	struct capture_census census;
	struct error *error;

	features_check(checkup);
	outcome_add(checkup, "switches", kernel_switches_require(true),
		    "none is seen to turn kprobes or function tracers off");
	error = captures_find(session->tracefs, session->context.catalog, &census);
	if (error) {
		outcome_add(checkup, "leftovers", error, NULL);
		return;
	}
	others_check(checkup, &census);
	finding_add(checkup, "leftovers", !census.dead.count,
		    census.dead.count ? text_join_some(checkup->arena, &census.dead, 5)
				      : "none from killed captures",
		    "remove them: ftctl clean");
}

static struct error *doctor_run(struct session *session)
{
	struct checkup checkup = { session, session->arena, { session->arena, 3 } };
	bool is_readable =
		outcome_add(&checkup, "tracefs", tracefs_require(session->tracefs, false),
			    session->tracefs->root);
	auto_buffer struct buffer text = { 0 };
	char *lockdown = NULL;
	struct error *error;

	if (!is_readable ||
	    !outcome_add(&checkup, "privileges", tracefs_require(session->tracefs, true),
			 geteuid() ? "tracefs can be written; a capture needs CAP_DAC_OVERRIDE too"
				   : "tracefs can be written"))
		session->status = EXIT_FAILURE;
	error_drop(file_read(session->arena, "/sys/kernel/security/lockdown", &lockdown, NULL));
	finding_add(&checkup, "lockdown", !strstr(lockdown ?: "", "[confidentiality]"),
		    lockdown ? text_trim(session->arena, lockdown) : "securityfs does not show it",
		    "boot with lockdown=integrity, or without Secure Boot");
	if (is_readable)
		tracefs_check(&checkup);
	context_kernel_types(&session->context);
	finding_add(
		&checkup, feature_rows[FEATURE_BTF].name, session->context.kernel_types,
		session->context.kernel_types_problem ?: feature_rows[FEATURE_BTF].use,
		"give the types with --btf FILE or --vmlinux FILE; raw fetch arguments need none");
	finding_add(&checkup, "pid namespace", process_ids_are_global(),
		    process_ids_are_global() ? "the host's, so -p and commands work"
					     : "not the host's, so -p and commands need -a",
		    "run ftctl on the host");
	table_print(&checkup.table, &text);
	error = session_print(session, session->format == FORMAT_JSON ? &checkup.json : &text);
	buffer_release(&checkup.json);
	return error;
}

const struct command command_doctor = {
	"doctor",
	"",
	"say what this machine can trace, and how to get the rest",
	"It changes nothing, and exits with 0 where basic tracing works. -v adds the kernel's "
	"lesser\nfeatures.\n",
	"  ftctl doctor\n  ftctl doctor -f json\n",
	"format output btf vmlinux | verbose",
	0,
	0,
	doctor_run,
};
