/* ftctl's own notes in a trace.dat file. Each key after "event" is about that event. */

#include "ftctl/base/text.h"
#include "ftctl/event/filter.h"
#include "ftctl/tracefile/dat.h"

void dat_notes_add(struct buffer *notes, const char *key, const char *value)
{
	buffer_add(notes, key, strlen(key) + 1);
	buffer_add(notes, value, strlen(value) + 1);
}

static void number_add(struct buffer *notes, const char *key, uint64_t number)
{
	buffer_add(notes, key, strlen(key) + 1);
	buffer_add_unsigned(notes, number);
	buffer_add_char(notes, '\0');
}

static void field_add(struct arena *arena, struct buffer *notes, const struct field_view *field)
{
	const struct value_names *names = field->notation.names;

	dat_notes_add(notes, "field", field->name);
	dat_notes_add(notes, "shown-as", field->label);
	if (field->notation.kind)
		dat_notes_add(notes, "notation",
			      (char[]){ notation_letter(field->notation), '\0' });
	if (!names)
		return;
	if (names->tag)
		dat_notes_add(notes, "enum", names->tag);
	vector_each(entry, &names->all)
		dat_notes_add(notes, "value",
			      arena_printf(arena, "%" PRIu64 " %s", entry->value, entry->name));
}

void dat_notes_add_type(struct arena *arena, struct buffer *notes, const struct event_type *type)
{
	const struct event_view *view = type->view;

	number_add(notes, "event", type->id);
	if (type->is_dynamic)
		dat_notes_add(notes, "probe", "");
	if (!view)
		return;
	dat_notes_add(notes, "title", view->title);
	dat_notes_add(notes, "label", view->label);
	if (view->selects)
		dat_notes_add(notes, "selects", "");
	if (view->is_internal)
		dat_notes_add(notes, "internal", "");
	vector_each(field, &view->fields)
		field_add(arena, notes, field);
	if (view->recheck)
		dat_notes_add(notes, "filter", filter_text(arena, view->recheck));
}

void dat_notes_add_losses(struct buffer *notes, const struct losses *losses)
{
	number_add(notes, "missed", losses->counts[LOSS_MISSED]);
	if (losses->counts[LOSS_OVERSIZED])
		number_add(notes, "oversized", losses->counts[LOSS_OVERSIZED]);
}

string_list dat_notes_find(struct arena *arena, struct cursor notes, const char *wanted)
{
	string_list values = { 0 };

	for (const char *key, *value;
	     notes.left && (key = cursor_string(&notes)) && (value = cursor_string(&notes));)
		if (text_equal(key, wanted))
			vector_push(arena, &values, value);
	return values;
}

dat_note_list dat_notes_pair(struct arena *arena, struct cursor notes, const char *wanted,
			     const char *sequel_key)
{
	dat_note_list list = { 0 };
	struct dat_note *last = NULL;

	for (const char *key, *value;
	     notes.left && (key = cursor_string(&notes)) && (value = cursor_string(&notes));) {
		if (last && text_equal(key, sequel_key))
			last->sequel = value;
		last = text_equal(key, wanted)
			       ? vector_push(arena, &list, (struct dat_note){ value })
			       : NULL;
	}
	return list;
}

/* Earlier versions noted only the values of enums. */
static struct value_names *names_of(struct arena *arena, struct field_view *field)
{
	if (!field->notation.kind)
		field->notation.kind = NOTATION_ENUM;
	if (!field->notation.names)
		field->notation.names = arena_make(arena, struct value_names);
	return (struct value_names *)field->notation.names;
}

static void view_note_take(struct arena *arena, struct event_view *view, const char *key,
			   const char *value)
{
	struct field_view *field =
		view->fields.count ? &view->fields.items[view->fields.count - 1] : NULL;

	if (text_equal(key, "title"))
		view->title = value;
	else if (text_equal(key, "label"))
		view->label = value;
	else if (text_equal(key, "selects"))
		view->selects = true;
	else if (text_equal(key, "internal"))
		view->is_internal = true;
	else if (text_equal(key, "field"))
		vector_push(arena, &view->fields, (struct field_view){ value, value });
	else if (field && text_equal(key, "shown-as"))
		field->label = value;
	else if (field && text_equal(key, "notation"))
		field->notation = notation_of_letter(*value);
	else if (field && text_equal(key, "enum"))
		names_of(arena, field)->tag = value;
	else if (field && text_equal(key, "value") && strchr(value, ' '))
		value_names_add(arena, names_of(arena, field), strtoull(value, NULL, 10),
				strchr(value, ' ') + 1);
}

void dat_notes_read(struct arena *arena, struct cursor bytes, struct dat_notes *notes)
{
	struct event_view *view = NULL;
	uint64_t id = 0;

	*notes = (struct dat_notes){ 0 };
	for (const char *key, *value;
	     bytes.left && (key = cursor_string(&bytes)) && (value = cursor_string(&bytes));) {
		if (text_equal(key, "missed")) {
			notes->missed = strtoull(value, NULL, 10);
		} else if (text_equal(key, "oversized")) {
			notes->oversized = strtoull(value, NULL, 10);
		} else if (text_equal(key, "event")) {
			id = strtoull(value, NULL, 10);
			view = arena_make(arena, struct event_view);
			map_put_number(arena, &notes->views, id, view);
		} else if (text_equal(key, "probe")) {
			map_put_number(arena, &notes->probes, id, value);
		} else if (text_equal(key, "filter")) {
			map_put_number(arena, &notes->rechecks, id, value);
		} else if (view) {
			view_note_take(arena, view, key, value);
		}
	}
}
