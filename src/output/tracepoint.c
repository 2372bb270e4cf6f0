/*
 * Prints a tracepoint by its print format, and trace_printk() by the format that its record names.
 */
#include <ctype.h>
#include <event-parse.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/number.h"
#include "style.h"

/* The arguments of a trace_printk(). A number is aligned to its size, but to no more than 4. */
struct packed {
	const char *start;
	struct cursor rest;
	struct data_model
		model; /* only the format knows where the numbers are, so none was reordered */
};

static uint64_t packed_number(struct packed *packed, size_t size)
{
	uint64_t number;

	cursor_take(&packed->rest, -(size_t)(packed->rest.at - packed->start) % MIN(size, 4));
	number = cursor_number(&packed->rest, size);
	return packed->model.is_big_endian ? number_swap(number, 8 * size) : number;
}

/* The kernel saves a string whole, and also as text what it would have to follow a pointer for. */
static void packed_argument_add(const struct style *style, struct buffer *out, const char **format,
				struct packed *packed)
{
	unsigned int bits, word_size = packed->model.word_size;
	struct conversion conversion = conversion_parse(format, word_size, &bits);
	int32_t width = conversion.takes_width ? (int32_t)packed_number(packed, 4) : 0;
	int32_t precision = conversion.takes_precision ? (int32_t)packed_number(packed, 4) : 0;
	const char *kind = *format, *text;
	size_t start = out->length;

	conversion = conversion_complete(conversion, width, precision);
	while (conversion.letter == 'p' && isalnum((unsigned char)**format))
		++*format;
	if (!conversion.letter || !strchr("diuxXocsp", conversion.letter)) {
		packed->rest.failed = true;
	} else if (!strchr("csp", conversion.letter)) {
		conversion_number_add(out, conversion, bits, packed_number(packed, bits / 8));
		return;
	} else if (conversion.letter == 'c') {
		escape_terminal(out, &(char){ (char)packed_number(packed, 1) }, 1);
	} else if (conversion.letter == 's' || (kind < *format && !strchr("SsxKe", *kind))) {
		text = cursor_string(&packed->rest) ?: "";
		escape_terminal_text(out, text);
		if (conversion.letter == 'p')
			return;
	} else if (*kind == 'S' || *kind == 's') {
		symbol_add(out, style->kallsyms, packed_number(packed, word_size),
			   *kind == 'S' ? SYMBOL_OFFSET : SYMBOL_MODULE);
	} else {
		buffer_add_hex_digits(out, packed_number(packed, word_size), 2 * (size_t)word_size);
	}
	conversion_fit(out, start, &conversion);
}

/* A record that does not suit its format is shown as fields. */
static void printk_print(const struct style *style, struct buffer *out, const struct event *event)
{
	const struct event_field *arguments = event_field_find(event->type, "buf");
	const char *format = constant_find(style->constants, field_number(style->second, event));
	struct cursor bytes = field_bytes(arguments, event);
	struct packed packed = { bytes.at, bytes, event->type->model };
	size_t start = out->length;

	buffer_printf(out, "%s ", style->opening);
	symbol_add(out, style->kallsyms, field_number(style->first, event), SYMBOL_MODULE);
	buffer_add_text(out, ": ");
	while (format && *format && !packed.rest.failed) {
		format++;
		if (format[-1] != '%' || (*format == '%' && ++format))
			buffer_add_char(out, format[-1]);
		else
			packed_argument_add(style, out, &format, &packed);
	}
	if (format && !packed.rest.failed)
		return;
	out->length = start;
	style_fields_print(style, out, event);
}

static void compiled_print(const struct style *style, struct buffer *out, const struct event *event)
{
	if (event->size < event->type->fixed_size)
		style_fields_print(style, out, event);
	else
		program_run(style->program, style->kallsyms, style->constants, out, event);
}

/* libtraceevent's own printer trusts both the format and the record, so nothing is left to it. */
void style_follow_format(struct style *style, struct event_type *type)
{
	if (style->constants)
		style->constants->arena = style->arena;
	if (type->parsed->flags & TEP_EVENT_FL_ISBPRINT) {
		style->second = event_field_find(type, "fmt");
		if (style->first && style->second && event_field_find(type, "buf"))
			style->print = printk_print;
	} else if (!(type->parsed->flags & TEP_EVENT_FL_FAILED)) {
		style->program = program_compile(style->arena, type,
						 arena_printf(style->arena, "%s ", style->opening));
		style->print = style->program ? compiled_print : style->print;
	}
}
