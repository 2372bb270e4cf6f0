#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "ftctl/tracefs/ownership.h"

struct row {
	const char *event, *kind, *place, *filter;
	string_list fields;
	bool is_enabled;
};

static const char *kind_name(const struct definition *definition, const char *place)
{
	bool in_file = strchr(place, '/') != NULL;

	switch (*definition->head) {
	case 'p':
		return in_file ? "uprobe" : "kprobe";
	case 'r':
		return in_file ? "uretprobe" : "kretprobe";
	case 'e':
		return "eprobe";
	case 'f':
		return "fprobe";
	case 't':
		return "tprobe";
	case 's':
		return "synthetic";
	default:
		return definition->head;
	}
}

static struct error *row_make(struct session *session, const struct definition *definition,
			      struct row *row)
{
	struct arena *arena = session->arena;
	bool is_synthetic = *definition->head == 's';
	string_list words = text_split(arena, definition->body, is_synthetic ? ";" : BLANKS);
	const char *instance = session->settings.instance, *state;

	*row = (struct row){ arena_printf(arena, "%s:%s", definition->event.system,
					  definition->event.name) };
	row->place = words.count && !is_synthetic ? words.items[0] : "";
	row->kind = kind_name(definition, row->place);
	for (size_t i = !is_synthetic; i < words.count; i++)
		if (session->settings.verbose || !text_after(words.items[i], ANNOTATION_PREFIX) ||
		    text_after(words.items[i], ANNOTATION_HIDDEN))
			vector_push(arena, &row->fields, text_trim(arena, words.items[i]));
	TRY(session_event_read(session, instance, definition->event, "enable", &state));
	TRY(session_event_read(session, instance, definition->event, "filter", &row->filter));
	row->is_enabled = *state == '1';
	if (text_equal(row->filter, "none"))
		row->filter = NULL;
	return NULL;
}

static void json_add(struct buffer *out, const struct row *row)
{
	buffer_add_text(out, "{\"event\":");
	escape_json_text(out, row->event);
	json_key_add(out, "kind");
	escape_json_text(out, row->kind);
	buffer_printf(out, ",\"enabled\":%s,\"place\":", row->is_enabled ? "true" : "false");
	escape_json_text(out, row->place);
	buffer_add_text(out, ",\"fields\":[");
	vector_each(field, &row->fields) {
		buffer_add(out, ",", field > row->fields.items);
		escape_json_text(out, *field);
	}
	buffer_add_text(out, "],\"filter\":");
	if (row->filter)
		escape_json_text(out, row->filter);
	buffer_add_text(out, row->filter ? "}\n" : "null}\n");
}

static struct error *list_run(struct session *session)
{
	struct arena *arena = session->arena;
	struct table table = { arena, 5, .has_heading = true };
	auto_buffer struct buffer out = { 0 };
	definition_list definitions;
	struct row row;

	TRY(session_instance_require(session));
	TRY(catalog_definitions(session->context.catalog, arena, &definitions));
	table_row_add(&table, (const char *[]){ "EVENT", "KIND", "STATE", "PLACE", "FIELDS" });
	vector_each(definition, &definitions) {
		/* A probe that has gone since the list was read is not listed. */
		if ((objtrace_owns(definition->event) && !session->settings.verbose) ||
		    error_drop(row_make(session, definition, &row)))
			continue;
		if (session->format == FORMAT_JSON)
			json_add(&out, &row);
		else
			table_row_add(
				&table,
				(const char *[]){
					row.event, row.kind,
					row.is_enabled				     ? "enabled"
					: capture_of_event(arena, definition->event) ? "capture"
										     : "disabled",
					row.place,
					text_trim(arena,
						  arena_printf(arena, "%s%s%s",
							       text_join(arena, &row.fields,
									 *row.place ? " " : "; "),
							       row.filter ? " if " : "",
							       row.filter ?: "")) });
	}
	if (table.cells.count > table.columns)
		table_print(&table, &out);
	return session_print(session, &out);
}

const struct command command_probe_list = {
	"probe list",
	"",
	"list everyone's probes, one line for each site",
	"The state is that at the top level, or in --instance. A capture's probe has the state "
	"'capture'.\n-v adds what ftctl defines for its own use.\n",
	"  ftctl probe list\n  ftctl probe list -f json\n",
	"verbose instance format output",
	0,
	0,
	list_run,
};
