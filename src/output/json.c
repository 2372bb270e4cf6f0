/* JSON lines. */
#include <math.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/output/line.h"

void json_key_add(struct buffer *out, const char *name)
{
	buffer_add(out, ",\"", 2);
	buffer_add_text(out, name);
	buffer_add(out, "\":", 2);
}

void json_object_start(struct buffer *out, const char *name, const char *text)
{
	buffer_printf(out, "{\"%s\":", name);
	escape_json_text(out, text);
}

void json_text_add(struct buffer *out, const char *name, const char *text)
{
	json_key_add(out, name);
	if (text)
		escape_json_text(out, text);
	else
		buffer_add_text(out, "null");
}

static void task_add(struct buffer *out, const struct event *event)
{
	buffer_add_text(out, ",\"cpu\":");
	buffer_add_unsigned(out, event->cpu);
	buffer_add_text(out, ",\"tid\":");
	buffer_add_signed(out, event->tid);
	buffer_add_text(out, ",\"comm\":");
	escape_json_text(out, event->comm);
}

void json_head_add(struct buffer *out, struct head_cache *cache, const char *type,
		   const struct event *event)
{
	buffer_add_text(out, "{\"type\":\"");
	buffer_add_text(out, type);
	buffer_add_text(out, "\",\"ts\":");
	buffer_add_unsigned(out, event->ts);
	buffer_add_if(out, event->is_in_ticks, ",\"ts_unit\":\"ticks\"");
	head_cache_add(out, cache, event, task_add);
	if (event->instance)
		json_text_add(out, "instance", event->instance);
}

void json_address_add(struct buffer *out, uint64_t address)
{
	buffer_add_char(out, '"');
	buffer_add_hex(out, address);
	buffer_add_char(out, '"');
}

static void text_form_add(struct buffer *out, struct kallsyms *kallsyms, const struct value *value)
{
	auto_buffer struct buffer text = { 0 };

	text_value_add(&text, kallsyms, value);
	escape_json(out, text.data, text.length);
}

static void plain_value_add(struct buffer *out, struct kallsyms *kallsyms,
			    const struct value *value)
{
	if (value->kind == VALUE_SIGNED)
		buffer_add_signed(out, (int64_t)value->number);
	else if (value->kind == VALUE_UNSIGNED)
		buffer_add_unsigned(out, value->number);
	else if (value->kind == VALUE_HEX)
		json_address_add(out, value->number);
	else if (value->kind == VALUE_TEXT)
		escape_json(out, value->text, value->length);
	else if (value->kind == VALUE_FLOAT && isfinite(value->real))
		text_value_add(out, kallsyms, value);
	else if (!value_is_missing(value))
		text_form_add(out, kallsyms, value);
	else
		buffer_add_text(out, "null");
}

/* An address that the user did not ask for is the array that its tracepoint declares. */
static bool is_shown_as_bytes(const struct value *value)
{
	return notation_is_address(value->notation) && value->notation.is_implied;
}

static void bytes_add(struct buffer *out, struct cursor bytes, const char *open, const char *close)
{
	buffer_add_text(out, open);
	while (bytes.left) {
		buffer_add_unsigned(out, cursor_number(&bytes, 1));
		buffer_add_if(out, bytes.left > 0, ",");
	}
	buffer_add_text(out, close);
}

void json_value_add(struct buffer *out, struct kallsyms *kallsyms, const struct value *value)
{
	struct value meant;

	if (is_shown_as_bytes(value)) {
		bytes_add(out, value_address(value), "\"{", "}\"");
	} else if (!value->notation.kind || value->notation.is_implied) {
		plain_value_add(out, kallsyms, value);
	} else if (notation_is_address(value->notation)) {
		text_form_add(out, kallsyms, value);
	} else {
		meant = value_meant(*value);
		plain_value_add(out, kallsyms, &meant);
	}
}

bool json_field_add(struct buffer *out, struct kallsyms *kallsyms, const struct event_field *field,
		    const struct event *event)
{
	struct value value;
	size_t count;

	if (!field_is_list(field, event, &count)) {
		value = field_value(field, event);
		if (is_shown_as_bytes(&value))
			bytes_add(out, value_address(&value), "[", "]");
		else
			json_value_add(out, kallsyms, &value);
		return value.cut || value.kind == VALUE_UNAVAILABLE;
	}
	buffer_add_char(out, '[');
	for (size_t i = 0; i < count; i++) {
		value = field_element(field, event, i);
		buffer_add_if(out, i > 0, ",");
		json_value_add(out, kallsyms, &value);
	}
	buffer_add_char(out, ']');
	return false;
}

field_list fields_recorded(const struct event *event)
{
	field_list fields = event->type->shown;
	const struct event_field *last = fields.count ? fields.items[fields.count - 1] : NULL;

	if (last && last->storage == STORAGE_REST && text_equal(last->name, "args") &&
	    event->size < last->offset + last->element_size)
		fields.count--;
	return fields;
}

static void labels_add(struct buffer *out, const field_list *fields, const struct event *event,
		       const char *key, enum value_kind kind)
{
	size_t count = 0;

	vector_each(field, fields) {
		struct value value = field_value(*field, event);

		if (value.kind != kind || (kind == VALUE_TEXT && !value.cut))
			continue;
		if (!count)
			json_key_add(out, key);
		buffer_add_char(out, count++ ? ',' : '[');
		escape_json_text(out, (*field)->label);
	}
	buffer_add_if(out, count > 0, "]");
}

void json_fields_add(struct buffer *out, struct kallsyms *kallsyms, const field_list *fields,
		     const struct event *event)
{
	bool has_lists = false;

	buffer_add_text(out, ",\"fields\":{");
	vector_each(field, fields) {
		buffer_add_if(out, field > fields->items, ",");
		escape_json_text(out, (*field)->label);
		buffer_add_char(out, ':');
		has_lists |= json_field_add(out, kallsyms, *field, event);
	}
	buffer_add_char(out, '}');
	if (has_lists) {
		labels_add(out, fields, event, "cut", VALUE_TEXT);
		labels_add(out, fields, event, "unavailable", VALUE_UNAVAILABLE);
	}
}
