#include "show.h"

#include "ftctl/base/escape.h"

#define STACK_INDENT 8
#define STACK_INDENT_IN_KEY 4

void text_show(const struct machine *machine, struct buffer *out, struct datum text)
{
	if (text.is_own || machine_prints_json(machine) || machine->script->request->prints_raw)
		buffer_add(out, text.bytes ?: "", text.length);
	else
		escape_terminal(out, text.bytes ?: "", text.length);
}

void buffer_show(struct buffer *out, struct datum bytes, char style)
{
	for (size_t i = 0; i < bytes.length; i++) {
		unsigned char byte = bytes.bytes[i];

		if (style == 'r' && byte >= ' ' && byte <= '~')
			buffer_add_char(out, (char)byte);
		else if (style == 'h')
			buffer_printf(out, "%s%02x", i ? " " : "", byte);
		else
			buffer_printf(out, "\\x%02x", byte);
	}
}

/* A line in perf's style starts with a tab. */
static void stack_show(struct buffer *out, struct datum stack, size_t indent)
{
	struct cursor lines = datum_bytes(stack);

	buffer_add(out, "\n", stack.length > 0);
	for (struct cursor frame; stack_line_take(&lines, &frame);) {
		buffer_add_repeated(out, ' ', *frame.at == '\t' ? 0 : indent);
		buffer_add(out, frame.at, frame.left + 1);
	}
}

static void number_show(struct buffer *out, bool is_signed, uint64_t number)
{
	if (is_signed)
		buffer_add_signed(out, (int64_t)number);
	else
		buffer_add_unsigned(out, number);
}

static void array_show(struct buffer *out, const struct value_type *type, struct datum array)
{
	struct cursor bytes = datum_bytes(array);

	buffer_add_char(out, '[');
	for (size_t i = 0; bytes.left >= type->bits / 8; i++) {
		buffer_add(out, ",", i > 0);
		number_show(out, type->is_signed,
			    number_extend(cursor_number(&bytes, type->bits / 8), type->bits,
					  type->is_signed));
	}
	buffer_add_char(out, ']');
}

/* (1, 2) and { .a = 1, .b = 2 }; in JSON, [1,2] and { "a": 1, "b": 2 }. */
static void tuple_show(const struct machine *machine, struct buffer *out,
		       const struct value_type *type, struct datum tuple, enum show_style notation)
{
	struct cursor packed = datum_bytes(tuple);
	bool is_json = notation == AS_JSON;
	const char *open = is_json ? "[" : "(", *close = is_json ? "]" : ")";

	buffer_add_text(out, type->names ? "{ " : open);
	for (size_t i = 0; i < type->count; i++) {
		if (i)
			buffer_add_text(out, is_json && !type->names ? "," : ", ");
		if (type->names && is_json) {
			escape_json_text(out, type->names[i]);
			buffer_add_text(out, ": ");
		} else if (type->names) {
			buffer_printf(out, ".%s = ", type->names[i]);
		}
		datum_show(machine, out, &type->elements[i],
			   datum_unpack(&packed, &type->elements[i]), notation);
	}
	buffer_add_text(out, type->names ? " }" : close);
}

static void json_string_show(const struct machine *machine, struct buffer *out,
			     const struct value_type *type, struct datum datum)
{
	auto_buffer struct buffer text = { 0 };

	datum_show(machine, &text, type, datum, AS_VALUE);
	escape_json(out, buffer_text(&text), text.length);
}

/* bpftrace shows every integer key as signed, and only in a key a pointer as hexadecimal. */
void datum_show(const struct machine *machine, struct buffer *out, const struct value_type *type,
		struct datum datum, enum show_style notation)
{
	bool is_key = notation == AS_KEY;

	if (notation == AS_JSON && type->kind >= KIND_STRING && type->kind <= KIND_BUFFER)
		json_string_show(machine, out, type, datum);
	else if (type->kind == KIND_STRING)
		text_show(machine, out, datum);
	else if (type->kind == KIND_STACK)
		stack_show(out, datum, is_key ? STACK_INDENT_IN_KEY : STACK_INDENT);
	else if (type->kind == KIND_BUFFER)
		buffer_show(out, datum, 'r');
	else if (type->kind == KIND_ARRAY)
		array_show(out, type, datum);
	else if (type->kind == KIND_TUPLE)
		tuple_show(machine, out, type, datum, notation);
	else if (type->kind == KIND_POINTER && is_key)
		buffer_add_hex(out, datum.number);
	else if (type->is_boolean && datum.number <= 1)
		buffer_add_text(out, datum.number ? "true" : "false");
	else
		number_show(out, type->is_signed || is_key, datum.number);
}

void message_print(const struct machine *machine, const char *type, const struct buffer *text)
{
	struct buffer *out = &machine->printer->sink->buffer;

	if (!machine_prints_json(machine)) {
		buffer_add(out, text->data ?: "", text->length);
		return;
	}
	buffer_printf(out, "{\"type\": \"%s\", \"data\": ", type);
	escape_json(out, text->data ?: "", text->length);
	buffer_add_text(out, "}\n");
}
