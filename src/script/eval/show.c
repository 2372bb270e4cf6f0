#include "show.h"

#include <float.h>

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

/* A line in perf's style starts with a tab, and a raw one has only digits. */
static bool frame_is_indented(const struct machine *machine, const char *line)
{
	return *line != '\t' &&
	       (!script_is_new(machine->script) || line[strspn(line, "0123456789abcdef")] != '\n');
}

static void stack_show(const struct machine *machine, struct buffer *out, struct datum stack,
		       size_t indent)
{
	struct cursor lines = datum_bytes(stack);

	buffer_add(out, "\n", stack.length > 0);
	for (struct cursor frame; stack_line_take(&lines, &frame);) {
		buffer_add_repeated(out, ' ', frame_is_indented(machine, frame.at) ? indent : 0);
		buffer_add(out, frame.at, frame.left + 1);
	}
}

/* A reader of JSON may take every number for a double. */
static bool double_holds(bool is_signed, uint64_t number)
{
	uint64_t magnitude = is_signed && (int64_t)number < 0 ? -number : number;

	return !magnitude || magnitude >> __builtin_ctzll(magnitude) < UINT64_C(1) << DBL_MANT_DIG;
}

static void number_show(const struct machine *machine, struct buffer *out,
			const struct value_type *type, uint64_t number, enum show_style notation)
{
	bool is_new = script_is_new(machine->script);
	/* bpftrace 0.17 shows every integer key as signed, and only in a key a pointer in hex. */
	bool is_old_key = !is_new && (notation == AS_KEY || notation == AS_JSON_KEY);
	bool has_words = is_new && notation != AS_JSON, is_signed = type->is_signed || is_old_key;
	bool is_quoted = is_new && notation == AS_JSON && !double_holds(is_signed, number);

	if (type->kind == KIND_POINTER && (has_words || is_old_key)) {
		buffer_add_hex(out, number);
	} else if (type->is_boolean && number <= 1) {
		buffer_add_text(out, number ? "true" : "false");
	} else if (has_words && enumerator_name(type, number)) {
		escape_terminal_text(out, enumerator_name(type, number));
	} else {
		buffer_add(out, "\"", is_quoted);
		if (is_signed)
			buffer_add_signed(out, (int64_t)number);
		else
			buffer_add_unsigned(out, number);
		buffer_add(out, "\"", is_quoted);
	}
}

static void array_show(const struct machine *machine, struct buffer *out,
		       const struct value_type *type, struct datum array, enum show_style notation)
{
	struct cursor bytes = datum_bytes(array);

	buffer_add_char(out, '[');
	/* After zero(), an array has no bytes. */
	for (size_t i = 0; i < (array.length ?: type->size) / (type->bits / 8); i++) {
		uint64_t number = cursor_number(&bytes, type->bits / 8);

		buffer_add(out, ",", i > 0);
		number_show(machine, out, type, number_extend(number, type->bits, type->is_signed),
			    notation == AS_JSON ? AS_JSON : AS_VALUE);
	}
	buffer_add_char(out, ']');
}

/* (1, 2) and { .a = 1, .b = 2 }; in JSON, [1,2] and { "a": 1, "b": 2 }. */
static void tuple_show(const struct machine *machine, struct buffer *out,
		       const struct value_type *type, struct datum tuple, enum show_style notation)
{
	auto_free struct datum *elements = memory_new((type->count + 1) * sizeof(*elements));
	struct cursor packed = datum_bytes(tuple);
	bool is_json = notation == AS_JSON, is_new = script_is_new(machine->script);
	bool is_list = !type->names && (is_json || type->is_array);
	const char *open = is_list ? "[" : "(", *close = is_list ? "]" : ")";
	const char *blank = is_new && notation == AS_JSON_KEY ? "" : " ";

	if (type->names && is_new && (is_json || notation == AS_JSON_KEY)) {
		open = "{";
		close = "}";
	} else if (type->names) {
		open = "{ ";
		close = " }";
	}
	for (size_t i = 0; i < type->count; i++)
		elements[i] = datum_unpack(&packed, &type->elements[i]);
	buffer_add_text(out, open);
	for (size_t position = 0; position < type->count; position++) {
		size_t i = element_index(type, position);

		if (position)
			buffer_printf(out, ",%s", is_list ? "" : blank);
		if (type->names && is_json) {
			escape_json_text(out, type->names[i]);
			buffer_add_text(out, ": ");
		} else if (type->names) {
			buffer_printf(out, ".%s%s=%s", type->names[i], blank, blank);
		}
		datum_show(machine, out, &type->elements[i], elements[i], notation);
	}
	buffer_add_text(out, close);
}

static void json_string_show(const struct machine *machine, struct buffer *out,
			     const struct value_type *type, struct datum datum)
{
	auto_buffer struct buffer text = { 0 };

	datum_show(machine, &text, type, datum, AS_VALUE);
	escape_json(out, buffer_text(&text), text.length);
}

static size_t stack_indent(const struct machine *machine, enum show_style notation)
{
	if (script_is_new(machine->script))
		return notation == AS_JSON_KEY ? 0 : STACK_INDENT;
	return notation == AS_VALUE ? STACK_INDENT : STACK_INDENT_IN_KEY;
}

void datum_show(const struct machine *machine, struct buffer *out, const struct value_type *type,
		struct datum datum, enum show_style notation)
{
	static const struct value_type characters = { KIND_ARRAY, true, .bits = 8 };

	if (notation == AS_JSON && type->kind == KIND_BUFFER && script_is_new(machine->script))
		array_show(machine, out, &characters, datum, notation);
	else if (notation == AS_JSON && type->kind >= KIND_STRING && type->kind <= KIND_BUFFER)
		json_string_show(machine, out, type, datum);
	else if (type->kind == KIND_STRING)
		text_show(machine, out, datum);
	else if (type->kind == KIND_STACK)
		stack_show(machine, out, datum, stack_indent(machine, notation));
	else if (type->kind == KIND_BUFFER)
		buffer_show(out, datum, 'r');
	else if (type->kind == KIND_ARRAY)
		array_show(machine, out, type, datum, notation);
	else if (type->kind == KIND_TUPLE)
		tuple_show(machine, out, type, datum, notation);
	else
		number_show(machine, out, type, datum.number, notation);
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
