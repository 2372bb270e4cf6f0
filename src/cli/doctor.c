/* Says what this machine can do. It only reads, but for the self-tests of -v. */
#include <unistd.h>

#include "command.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "ftctl/symbols/process.h"
#include "ftctl/tracefs/kernel_switches.h"
#include "ftctl/tracefs/ownership.h"

struct doctor {
	struct session *session;
	struct arena *arena;
	struct table table; /* for text */
	struct buffer *out;
};

/* The remedy may be NULL, and is shown only if the finding is not ok. */
static void finding_add(struct doctor *doctor, const char *name, bool is_ok, const char *detail,
			const char *remedy)
{
	struct buffer *out = doctor->out;

	if (doctor->session->format == FORMAT_JSON) {
		buffer_printf(out, "{\"check\":\"%s\",\"ok\":%s", name, is_ok ? "true" : "false");
		json_text_add(out, "detail", detail);
		if (remedy && !is_ok)
			json_text_add(out, "remedy", remedy);
		buffer_add_text(out, "}\n");
		return;
	}
	table_row(&doctor->table, is_ok ? "ok" : "NO", name, detail);
	if (remedy && !is_ok)
		table_row(&doctor->table, "", "", remedy);
}

static bool outcome_add(struct doctor *doctor, const char *name, struct error *error,
			const char *detail)
{
	if (error)
		finding_add(doctor, name, false, error->message, error->hint);
	else
		finding_add(doctor, name, true, detail, NULL);
	return !error_drop(error);
}

/* BTF has a row too, but is tried even where tracefs cannot be read. */
static void features_check(struct doctor *doctor)
{
	struct session *session = doctor->session;

	for (enum feature feature = FEATURE_NONE + 1; feature < FEATURE_COUNT; feature++) {
		const struct feature_row *row = &feature_rows[feature];
		const char *remedy;
		bool is_present;

		if (feature == FEATURE_BTF || (row->is_detail && !session->settings.verbose))
			continue;
		is_present = feature_is_present(session->context.features, feature);
		remedy = arena_printf(doctor->arena, "it needs a kernel with %s",
				      feature_lacking(session->context.features, feature)->option);
		if (feature_is_taken_away(session->context.features, feature))
			remedy = "FTCTL_WITHOUT takes it away";
		finding_add(doctor, row->name, is_present, row->use, remedy);
	}
}

static void others_check(struct doctor *doctor, const struct capture_census *census)
{
	struct arena *arena = doctor->arena;
	const struct tracefs *tracefs = doctor->session->tracefs;
	const char *tracer = text_trim(arena, tracefs_peek(tracefs, arena, NULL, "current_tracer"));
	size_t enabled =
		text_split(arena, tracefs_peek(tracefs, arena, NULL, "set_event"), "\n").count;
	string_list signs = { 0 }, instances = { 0 }, groups = { 0 };
	definition_list definitions = { 0 };

	error_drop(tracefs_list(tracefs, arena, "instances", &instances));
	error_drop(catalog_definitions(doctor->session->context.catalog, arena, &definitions));
	if (enabled)
		strings_printf(arena, &signs, "%zu event%s armed at the top level", enabled,
			       text_plural(enabled));
	if (*tracer && !text_equal(tracer, "nop"))
		strings_printf(arena, &signs, "the tracer %s", tracer);
	vector_each(definition, &definitions)
		if (!capture_of_event(arena, definition->event))
			strings_add_once(arena, &groups, definition->event.system);
	if (groups.count)
		strings_printf(arena, &signs, "probes in %s", text_join_some(arena, &groups, 5));
	vector_each(instance, &instances)
		if (!capture_of_name(arena, *instance))
			strings_printf(arena, &signs, "the instance %s", *instance);
	vector_each(capture, &census->running)
		strings_printf(arena, &signs, "the running capture %s", *capture);
	finding_add(doctor, "other tracing", true,
		    signs.count ? text_join(arena, &signs, "; ") : "none that tracefs shows", NULL);
}

static void tracefs_check(struct doctor *doctor)
{
	struct session *session = doctor->session;
	struct capture_census census;
	struct error *error;

	features_check(doctor);
	outcome_add(doctor, "switches", kernel_switches_require(true),
		    "none is seen to turn kprobes or function tracers off");
	error = captures_find(session->tracefs, session->context.catalog, &census);
	if (error) {
		outcome_add(doctor, "leftovers", error, NULL);
		return;
	}
	others_check(doctor, &census);
	finding_add(doctor, "leftovers", !census.dead.count,
		    census.dead.count ? text_join_some(doctor->arena, &census.dead, 5)
				      : "none from killed captures",
		    "remove them: ftctl clean");
}

static struct error *doctor_run(struct session *session)
{
	const char *lockdown = file_peek(session->arena, "/sys/kernel/security/lockdown");
	auto_buffer struct buffer out = { 0 };
	struct doctor doctor = { session, session->arena, { session->arena, 3 }, &out };
	bool is_readable = outcome_add(&doctor, "tracefs", tracefs_require(session->tracefs, false),
				       session->tracefs->root);

	if (!is_readable ||
	    !outcome_add(&doctor, "privileges", tracefs_require(session->tracefs, true),
			 geteuid() ? "tracefs can be written; a capture needs CAP_DAC_OVERRIDE too"
				   : "tracefs can be written"))
		session->status = EXIT_FAILURE;
	finding_add(&doctor, "lockdown", !strstr(lockdown, "[confidentiality]"),
		    *lockdown ? text_trim(session->arena, lockdown) : "securityfs does not show it",
		    "boot with lockdown=integrity, or without Secure Boot");
	if (is_readable)
		tracefs_check(&doctor);
	context_kernel_types(&session->context);
	finding_add(&doctor, feature_rows[FEATURE_BTF].name, session->context.kernel_types,
		    session->context.kernel_types_problem ?: feature_rows[FEATURE_BTF].use,
		    "raw fetch arguments need no types");
	finding_add(&doctor, "pid namespace", process_ids_are_global(),
		    process_ids_are_global() ? "the host's, so -p and commands work"
					     : "not the host's, so -p and commands need -a",
		    "run ftctl on the host");
	table_print(&doctor.table, &out);
	return session_print(session, &out);
}

const struct command command_doctor = {
	.name = "doctor",
	.operands = "",
	.summary = "say what this machine can trace, and how to get the rest",
	.description = "It changes nothing, and exits with 0 where basic tracing works. -v adds "
		       "the kernel's lesser\nfeatures, for which it places a probe on itself for a "
		       "moment.\n",
	.examples = "  ftctl doctor\n  ftctl doctor -f json\n",
	.options = "format output btf vmlinux | verbose",
	.run = doctor_run,
};
