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
	static const char *const kinds[UINT8_MAX + 1] = {
		['p'] = "kprobe", ['r'] = "kretprobe", ['e'] = "eprobe",
		['f'] = "fprobe", ['t'] = "tprobe",    ['s'] = "synthetic",
	};
	uint8_t letter = *definition->head;

	if (strchr(place, '/') && (letter == 'p' || letter == 'r'))
		return letter == 'p' ? "uprobe" : "uretprobe";
	return kinds[letter] ?: definition->head;
}

static struct error *row_make(struct session *session, const struct definition *definition,
			      struct row *row)
{
	struct arena *arena = session->arena;
	const char *instance = session->settings.instance, *state;
	string_list fields =
		text_split(arena, definition->body, *definition->head == 's' ? ";" : BLANKS);

	*row = (struct row){ event_name_text(arena, definition->event), .place = "" };
	if (*definition->head != 's' && fields.count) {
		row->place = fields.items[0];
		fields = strings_after_first(&fields);
	}
	row->kind = kind_name(definition, row->place);
	vector_each(field, &fields)
		if (session->settings.verbose || !text_after(*field, ANNOTATION_PREFIX) ||
		    text_after(*field, ANNOTATION_HIDDEN))
			vector_push(arena, &row->fields, text_trim(arena, *field));
	TRY(session_event_read(session, instance, definition->event, "enable", &state));
	TRY(session_event_read(session, instance, definition->event, "filter", &row->filter));
	row->is_enabled = *state == '1';
	if (text_equal(row->filter, "none"))
		row->filter = NULL;
	return NULL;
}

static void json_add(struct buffer *out, const struct row *row)
{
	json_object_start(out, "event", row->event);
	json_text_add(out, "kind", row->kind);
	buffer_printf(out, ",\"enabled\":%s", row->is_enabled ? "true" : "false");
	json_text_add(out, "place", row->place);
	buffer_add_text(out, ",\"fields\":[");
	vector_each(field, &row->fields) {
		buffer_add_if(out, field > row->fields.items, ",");
		escape_json_text(out, *field);
	}
	buffer_add_char(out, ']');
	json_text_add(out, "filter", row->filter);
	buffer_add_text(out, "}\n");
}

static void text_add(struct table *table, const struct row *row, bool is_of_capture)
{
	const char *fields = text_join(table->arena, &row->fields, *row->place ? " " : "; ");
	const char *idle = is_of_capture ? "capture" : "disabled";

	if (row->filter)
		fields = arena_printf(table->arena, "%s if %s", fields, row->filter);
	table_row(table, row->event, row->kind, row->is_enabled ? "enabled" : idle, row->place,
		  text_trim(table->arena, fields));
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
	table_row(&table, "EVENT", "KIND", "STATE", "PLACE", "FIELDS");
	vector_each(definition, &definitions) {
		/* A probe that has gone since the list was read is not listed. */
		if ((objtrace_owns(definition->event) && !session->settings.verbose) ||
		    error_drop(row_make(session, definition, &row)))
			continue;
		if (session->format == FORMAT_JSON)
			json_add(&out, &row);
		else
			text_add(&table, &row, capture_of_event(arena, definition->event));
	}
	if (table.cells.count > table.columns)
		table_print(&table, &out);
	return session_print(session, &out);
}

const struct command command_probe_list = {
	.name = "probe list",
	.operands = "",
	.summary = "list everyone's probes, one line for each site",
	.description = "The state is that at the top level, or in --instance. A capture's probe "
		       "has the state 'capture'.\n-v adds what ftctl defines for its own use.\n",
	.examples = "  ftctl probe list\n  ftctl probe list -f json\n",
	.options = "verbose instance format output",
	.run = list_run,
};
