/* list, for what can be probed. */
#include <unistd.h>

#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "ftctl/probe/listing.h"
#include "terminal.h"

static void json_pair_add(struct buffer *out, const char *key, const char *text)
{
	if (text) {
		json_key_add(out, key);
		escape_json_text(out, text);
	}
}

static void json_add(struct buffer *out, const struct listed_probe *probe,
		     const struct probe_description *description)
{
	buffer_add_text(out, "{\"probe\":");
	escape_json_text(out, probe->probe);
	json_pair_add(out, "kind", probe->kind);
	json_pair_add(out, "group", probe->group);
	json_pair_add(out, "name", probe->name);
	if (description) {
		json_pair_add(out, "prototype", description->prototype);
		json_pair_add(out, "unknown", description->unknown);
		buffer_add_text(out, ",\"fields\":[");
		vector_each(field, &description->fields) {
			buffer_add_text(out, field > description->fields.items ? ",{\"name\":"
									       : "{\"name\":");
			escape_json_text(out, field->name);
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
	escape_terminal(out, text, strlen(text));
	buffer_add_char(out, '\n');
}

static void description_add(struct arena *arena, struct buffer *out,
			    const struct probe_description *description)
{
	struct table table = { arena, 3 };

	if (description->prototype || description->unknown) {
		line_add(out, "    ",
			 description->prototype
				 ?: arena_printf(arena, "(%s)", description->unknown));
		return;
	}
	vector_each(field, &description->fields)
		table_row_add(&table, (const char *[]){ "  ", field->type, field->name });
	table_print(&table, out);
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

static void group_add(struct session *session, struct buffer *out, const struct listed_probe *first,
		      size_t count)
{
	if (session->format == FORMAT_TEXT) {
		line_add(out, "", arena_printf(session->arena, "%s (%zu)", first->group, count));
		for (size_t i = 0; i < count; i++)
			probe_add(session, out, &first[i], "  ");
		return;
	}
	buffer_add_text(out, "{\"group\":");
	escape_json_text(out, first->group);
	json_pair_add(out, "kind", first->kind);
	buffer_printf(out, ",\"count\":%zu,\"probes\":[", count);
	for (size_t i = 0; i < count; i++) {
		buffer_add(out, ",", i > 0);
		escape_json_text(out, first[i].probe);
	}
	buffer_add_text(out, "]}\n");
}

/* Suggests from all that the pattern would match with any name. */
static struct error *no_match_error(struct session *session, const char *pattern)
{
	struct error *error = error_new("nothing that can be probed matches %s", pattern);
	const char *colon = strrchr(pattern, ':'), *name = colon ? colon + 1 : pattern;
	struct suggestions suggestions = { .wanted = name };
	listed_probe_list probes = { 0 };

	if (text_is_identifier(name))
		error_drop(probes_list(
			&session->context,
			arena_printf(session->arena, "%.*s*", (int)(name - pattern), pattern),
			&probes));
	vector_each(probe, &probes)
		suggest_offer(&suggestions, text_after(pattern, "syscall:")
						    ? text_after(probe->name, "sys_enter_")
						    : probe->name);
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

	if (text_after(pattern, "struct ") || text_after(pattern, "union ") ||
	    text_after(pattern, "enum "))
		return session_type_list(session, pattern);
	if (settings->operands.count > 1)
		return error_usage("list takes one pattern");
	error = probes_list(&session->context, *pattern || !settings->tree ? pattern : "t:*",
			    &probes);
	if (error)
		return file_suggest(error, pattern);
	/* What resolving a probe warns of matters only once it is placed. */
	session->context.reporter = quiet_reporter_new(session->arena);
	if (!probes.count)
		return file_suggest(no_match_error(session, pattern), pattern);
	for (size_t start = 0, end; start < probes.count; start = end) {
		for (end = start + 1;
		     settings->tree && end < probes.count &&
		     probes.items[end].kind == probes.items[start].kind &&
		     text_equal(probes.items[end].group, probes.items[start].group);
		     end++)
			continue;
		if (settings->tree)
			group_add(session, &out, &probes.items[start], end - start);
		else
			probe_add(session, &out, &probes.items[start], "");
	}
	return session_print(session, &out);
}

const struct command command_list = {
	"list",
	"[PATTERN]",
	"list what can be probed, or a kernel type's members",
	"Each line is a probe that `trace` takes. A plain word finds every event and kernel "
	"function\n"
	"that has it in its name. -v adds the fields, or the prototype. With -p, a file is looked "
	"for\n"
	"among those of that process.\n",
	"  ftctl list 'k:vfs_*'\n  ftctl list --tree\n  ftctl list -v t:irq:irq_handler_entry\n"
	"  ftctl list u:./app\n  ftctl list 'struct bio'\n",
	"verbose tree pid format output btf vmlinux",
	0,
	2,
	list_run,
};
