/* list, for what can be probed. */
#include <unistd.h>

#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "ftctl/probe/kind.h"
#include "ftctl/probe/listing.h"
#include "terminal.h"

static void json_pair_add(struct buffer *out, const char *key, const char *text)
{
	if (text)
		json_text_add(out, key, text);
}

static void json_add(struct buffer *out, const struct listed_probe *probe,
		     const struct probe_description *description)
{
	json_object_start(out, "probe", probe->probe);
	json_pair_add(out, "kind", probe->kind);
	json_pair_add(out, "group", probe->group);
	json_pair_add(out, "name", probe->name);
	if (description) {
		json_pair_add(out, "prototype", description->prototype);
		json_pair_add(out, "unknown", description->unknown);
		buffer_add_text(out, ",\"fields\":[");
		vector_each(field, &description->fields) {
			buffer_add_if(out, field > description->fields.items, ",");
			json_object_start(out, "name", field->name);
			json_pair_add(out, "type", field->type);
			buffer_add_char(out, '}');
		}
		buffer_add_char(out, ']');
	}
	buffer_add_text(out, "}\n");
}

static void line_add(struct buffer *out, const char *indent, const char *text)
{
	buffer_add_text(out, indent);
	escape_terminal_text(out, text);
	buffer_add_char(out, '\n');
}

static void description_add(struct arena *arena, struct buffer *out,
			    const struct probe_description *description)
{
	struct table table = { arena, 3 };

	if (description->prototype) {
		line_add(out, "    ", description->prototype);
	} else if (description->unknown) {
		line_add(out, "    ", arena_printf(arena, "(%s)", description->unknown));
	} else {
		vector_each(field, &description->fields)
			table_row(&table, "  ", field->type, field->name);
		table_print(&table, out);
	}
}

static void probe_add(struct session *session, struct buffer *out, const struct listed_probe *probe,
		      const char *indent)
{
	struct probe_description description;
	auto_error struct error *error = NULL;

	if (session->settings.verbose)
		error = probe_describe(&session->context, probe, &description);
	if (error)
		description = (struct probe_description){ .unknown = error->message };
	if (session->format == FORMAT_JSON) {
		json_add(out, probe, session->settings.verbose ? &description : NULL);
		return;
	}
	line_add(out, indent, probe->probe);
	if (session->settings.verbose)
		description_add(session->arena, out, &description);
}

/* Takes the probes before `end` that are in the first one's group, and returns how many. */
static size_t group_add(struct session *session, struct buffer *out,
			const struct listed_probe *first, const struct listed_probe *end)
{
	size_t count = 1;

	while (first + count < end && first[count].kind == first->kind &&
	       text_equal(first[count].group, first->group))
		count++;
	if (session->format == FORMAT_TEXT) {
		line_add(out, "", arena_printf(session->arena, "%s (%zu)", first->group, count));
		for (size_t i = 0; i < count; i++)
			probe_add(session, out, &first[i], "  ");
		return count;
	}
	json_object_start(out, "group", first->group);
	json_pair_add(out, "kind", first->kind);
	buffer_printf(out, ",\"count\":%zu,\"probes\":[", count);
	for (size_t i = 0; i < count; i++) {
		buffer_add_if(out, i > 0, ",");
		escape_json_text(out, first[i].probe);
	}
	buffer_add_text(out, "]}\n");
	return count;
}

/* Suggests from all that the pattern would match with any name. */
static struct error *no_match_error(struct session *session, const char *pattern)
{
	struct error *error = error_new("nothing that can be probed matches %s", pattern);
	const char *name = text_last_part(pattern, ':');
	const char *wider = arena_printf(session->arena, "%.*s*", (int)(name - pattern), pattern);
	const char *stem = text_after(pattern, "syscall:") ? "sys_enter_" : "";
	struct suggestions suggestions = { .wanted = name };
	listed_probe_list probes = { 0 };

	if (text_is_identifier(name))
		error_drop(probes_list(&session->context, wider, &probes));
	vector_each(probe, &probes)
		suggest_offer(&suggestions, text_skip(probe->name, stem));
	return suggest_hint(error, &suggestions);
}

/* A file's name alone is no pattern, but it is what people try first. */
static struct error *file_suggest(struct error *error, const char *pattern)
{
	if (!strchr(pattern, '/') || access(pattern, F_OK) != 0)
		return error;
	return error_hint(error, "for its functions list u:%s, and for its USDT probes usdt:%s",
			  pattern, pattern);
}

static struct error *list_run(struct session *session)
{
	const struct settings *settings = &session->settings;
	const char *pattern =
		text_trim(session->arena, text_join(session->arena, &settings->operands, " "));
	auto_buffer struct buffer out = { 0 };
	listed_probe_list probes;
	struct error *error;

	if (pattern_names_type(pattern)) {
		TRY(options_refuse(settings, "tree pid",
				   "is for probes, and not for a kernel type"));
		return session_type_list(session, pattern);
	}
	if (settings->tree && session->format == FORMAT_JSON)
		TRY(options_refuse(settings, "verbose",
				   "adds nothing to --tree in JSON: leave out --tree"));
	if (settings->operands.count > 1)
		return error_usage("list takes one pattern");
	error = probes_list(&session->context, settings->tree && !*pattern ? "t:*" : pattern,
			    &probes);
	if (error)
		return file_suggest(error, pattern);
	/* What resolving a probe warns of matters only once it is placed. */
	session->context.reporter = quiet_reporter_new(session->arena);
	if (!probes.count)
		return file_suggest(no_match_error(session, pattern), pattern);
	if (!vector_any(probe, &probes,
			probe->kind == kind_uprobe.name || probe->kind == kind_usdt.name))
		TRY(options_refuse(settings, "pid",
				   "is for the files of a process: list u:FILE or 'usdt:*'"));
	for (const struct listed_probe *at = probes.items, *end = at + probes.count; at < end;) {
		if (settings->tree)
			at += group_add(session, &out, at, end);
		else
			probe_add(session, &out, at++, "");
	}
	return session_print(session, &out);
}

const struct command command_list = {
	.name = "list",
	.operands = "[PATTERN]",
	.summary = "list what can be probed, or a kernel type's members",
	.description = "Each line is a probe that `trace` takes. A plain word finds every event "
		       "and kernel function\nthat has it in its name. -v adds the fields, or the "
		       "prototype. With -p, a file is looked for\namong those of that process.\n",
	.examples = "  ftctl list 'k:vfs_*'\n  ftctl list --tree\n"
		    "  ftctl list -v t:irq:irq_handler_entry\n"
		    "  ftctl list u:./app\n  ftctl list 'struct bio'\n",
	.options = "verbose tree pid-files format output btf vmlinux",
	.most = 2,
	.run = list_run,
};
