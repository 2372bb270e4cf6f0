#include "text_record.h"

#define SLOT_SIZE 8
#define FIRST_SLOT 2 /* after the whole text and the site */

static struct event_field slot_field(const char *name, size_t slot, enum value_kind kind)
{
	struct event_field field = { name, name, "", slot * SLOT_SIZE, .bits = 64, .kind = kind };

	field.size = kind == VALUE_TEXT ? 4 : 8;
	field.element_size = kind == VALUE_TEXT ? 1 : 8;
	field.storage = kind == VALUE_TEXT ? STORAGE_DYNAMIC : STORAGE_FIXED;
	return field;
}

static enum value_kind number_kind(const struct text_field *field)
{
	return *field->text.start == '-' ? VALUE_SIGNED : VALUE_UNSIGNED;
}

static void numbers_add(struct arena *arena, struct event_type *type, const struct text_body *body)
{
	size_t slot = type->fields.count;

	for (size_t i = 0; i < body->field_count; i++)
		if (body->fields[i].is_named)
			vector_push(arena, &type->fields,
				    slot_field(arena_printf(arena, " number %zu", i),
					       type->fields.count, number_kind(&body->fields[i])));
	for (size_t i = 0; i < body->field_count; i++) {
		struct event_field *text = &type->fields.items[FIRST_SLOT + i];

		if (!body->fields[i].is_named)
			continue;
		type->fields.items[slot].label = text->label;
		text->number = &type->fields.items[slot++];
	}
}

static struct event_type *type_make(struct text_types *types, const struct text_body *body,
				    unsigned int facts)
{
	struct arena *arena = types->arena;
	struct event_type *type = arena_make(arena, struct event_type);

	type->system = "";
	type->name = type->title = type->label = arena_printf(
		arena, "%s%.*s", body->prefix, (int)body->name.length, body->name.start);
	type->is_dynamic = true;
	type->task_facts = facts;
	vector_push(arena, &type->fields, slot_field(" text", 0, VALUE_TEXT));
	vector_push(arena, &type->fields, slot_field(" site", 1, VALUE_HEX));
	for (const struct text_field *field = body->fields;
	     field < body->fields + body->field_count; field++)
		vector_push(arena, &type->fields,
			    slot_field(arena_strndup(arena, field->name.start, field->name.length),
				       type->fields.count, field->kind));
	numbers_add(arena, type, body);
	for (size_t i = 0; i < body->field_count; i++)
		vector_push(arena, &type->shown, &type->fields.items[FIRST_SLOT + i]);
	type->verbatim = &type->fields.items[0];
	type->site = body->is_probe ? &type->fields.items[1] : NULL;
	type->return_site = body->is_return ? type->site : NULL;
	types->consumer->prepare(types->consumer, type);
	return type;
}

struct event_type *text_type_find(struct text_types *types, const struct text_body *body,
				  unsigned int facts)
{
	struct buffer *key = &types->signature;
	struct event_type *type;

	key->length = 0;
	buffer_add_text(key, body->prefix);
	buffer_add(key, body->name.start, body->name.length);
	buffer_add_char(key, body->is_probe ? '\2' : '\1');
	buffer_add_char(key, (char)(1 + body->is_return + 2 * facts));
	for (size_t i = 0; i < body->field_count; i++) {
		buffer_add(key, body->fields[i].name.start, body->fields[i].name.length);
		buffer_add_char(key, (char)(1 + body->fields[i].kind));
		if (body->fields[i].is_named)
			buffer_add_char(key, (char)(1 + number_kind(&body->fields[i])));
	}
	type = map_get(&types->by_signature, buffer_text(key));
	if (!type && types->by_signature.count < TEXT_TYPE_LIMIT &&
	    types->field_count + body->field_count <= TEXT_KEY_LIMIT) {
		types->field_count += body->field_count;
		type = type_make(types, body, facts);
		map_put(types->arena, &types->by_signature, arena_strdup(types->arena, key->data),
			type);
	}
	return type;
}

/* Text fields point into the one copy of the line, after the slots. */
void text_record_build(struct buffer *record, const char *text, const struct text_body *body)
{
	uint64_t start = (FIRST_SLOT + body->field_count) * SLOT_SIZE;

	for (size_t i = 0; i < body->field_count; i++)
		start += body->fields[i].is_named ? SLOT_SIZE : 0;
	record->length = 0;
	buffer_add(record, (uint64_t[]){ strlen(text) << 16 | start, body->site },
		   FIRST_SLOT * SLOT_SIZE);
	for (size_t i = 0; i < body->field_count; i++) {
		const struct text_field *field = &body->fields[i];
		uint64_t place = field->text.length << 16 | (start + (field->text.start - text));

		buffer_add(record, field->kind == VALUE_TEXT ? &place : &field->number, SLOT_SIZE);
	}
	for (size_t i = 0; i < body->field_count; i++)
		if (body->fields[i].is_named)
			buffer_add(record, &body->fields[i].number, SLOT_SIZE);
	buffer_add_text(record, text);
}
