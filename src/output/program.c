/* Runs a compiled print format. It prints as the kernel's printf does, which differs from C's. */
#include "program.h"

#include <ctype.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

static uint64_t divide(enum binary op, bool is_signed, uint64_t left, uint64_t right)
{
	if (!right)
		return 0;
	/* The processor traps if the least number is divided by -1. */
	if (is_signed && right == UINT64_MAX)
		return op == BINARY_DIVIDE ? -left : 0;
	if (op == BINARY_DIVIDE)
		return is_signed ? (uint64_t)((int64_t)left / (int64_t)right) : left / right;
	return is_signed ? (uint64_t)((int64_t)left % (int64_t)right) : left % right;
}

static uint64_t binary_apply(enum binary op, bool is_signed, uint64_t left, uint64_t right)
{
	uint64_t bias = is_signed ? UINT64_C(1) << 63 : 0;

	switch (op) {
	case BINARY_ADD:
		return left + right;
	case BINARY_SUBTRACT:
		return left - right;
	case BINARY_MULTIPLY:
		return left * right;
	case BINARY_DIVIDE:
	case BINARY_REMAINDER:
		return divide(op, is_signed, left, right);
	case BINARY_AND:
		return left & right;
	case BINARY_OR:
		return left | right;
	case BINARY_XOR:
		return left ^ right;
	case BINARY_SHIFT_LEFT:
		return left << (right & 63);
	case BINARY_SHIFT_RIGHT:
		return is_signed ? (uint64_t)((int64_t)left >> (right & 63)) : left >> (right & 63);
	case BINARY_EQUAL:
		return left == right;
	case BINARY_UNEQUAL:
		return left != right;
	case BINARY_LESS:
		return (left ^ bias) < (right ^ bias);
	case BINARY_AT_MOST:
		return (left ^ bias) <= (right ^ bias);
	case BINARY_GREATER:
		return (left ^ bias) > (right ^ bias);
	case BINARY_AT_LEAST:
		return (left ^ bias) >= (right ^ bias);
	case BINARY_LOGICAL_AND:
		return left && right;
	default:
		return left || right;
	}
}

struct conversion conversion_complete(struct conversion conversion, int32_t width,
				      int32_t precision)
{
	if (conversion.takes_width) {
		conversion.is_left |= width < 0;
		conversion.width = (int)MIN(llabs(width), WIDTH_MAX);
	}
	if (conversion.takes_precision)
		conversion.precision = MAX(precision, 0);
	return conversion;
}

void conversion_fit(struct buffer *out, size_t start, const struct conversion *conversion)
{
	size_t length = out->length - start, padding;

	if (conversion->precision >= 0 && length > (size_t)conversion->precision) {
		length = conversion->precision;
		while (length && (out->data[start + length] & 0xc0) == 0x80)
			length--;
	}
	out->length = start + length;
	padding = (size_t)conversion->width > length ? conversion->width - length : 0;
	buffer_add_repeated(out, ' ', padding);
	if (padding && !conversion->is_left) {
		memmove(out->data + start + padding, out->data + start, length);
		memset(out->data + start, ' ', padding);
	}
}

static void octal_add(struct buffer *out, uint64_t value, size_t width)
{
	size_t count = (size_t)(66 - __builtin_clzll(value | 1)) / 3;

	buffer_add_repeated(out, '0', width > count ? width - count : 0);
	while (count--)
		buffer_add_char(out, (char)('0' + (value >> 3 * count & 7)));
}

static void styled_number_add(struct buffer *out, const struct conversion *conversion,
			      uint64_t value, char sign)
{
	bool is_hex = (conversion->letter | ' ') == 'x';
	size_t start = out->length;
	int digits = MIN(MAX(conversion->precision, 0), WIDTH_MAX);

	if (sign)
		buffer_add_char(out, sign);
	if (conversion->is_alternate && (is_hex || (conversion->letter == 'o' && value)))
		buffer_add_text(out, is_hex ? "0x" : "0");
	if (conversion->is_zeroed && !conversion->is_left)
		digits = MAX(digits, conversion->width - (int)(out->length - start));
	if (is_hex)
		buffer_add_hex_digits(out, value, digits);
	else if (conversion->letter == 'o')
		octal_add(out, value, digits);
	else
		buffer_add_padded(out, value, digits, '0');
	for (size_t i = start; conversion->letter == 'X' && i < out->length; i++)
		out->data[i] = (char)toupper(out->data[i]);
	if (out->length - start < (size_t)conversion->width)
		conversion_fit(out, start,
			       &(struct conversion){ .is_left = conversion->is_left,
						     .width = conversion->width,
						     .precision = -1 });
}

static inline void number_add(struct buffer *out, const struct instruction *at, uint64_t value)
{
	value = number_extend(value, at->bits, at->is_signed);
	if (at->is_signed && (int64_t)value < 0)
		styled_number_add(out, &at->conversion, -value, '-');
	else if (!at->is_plain)
		styled_number_add(out, &at->conversion, value,
				  at->is_signed ? at->conversion.sign : 0);
	else if (at->conversion.letter == 'x')
		buffer_add_hex_digits(out, value, MAX(at->conversion.precision, 0));
	else if (value < 10)
		buffer_add_char(out, (char)('0' + value));
	else
		buffer_add_padded(out, value, 0, ' ');
}

void conversion_number_add(struct buffer *out, struct conversion conversion, unsigned int bits,
			   uint64_t value)
{
	struct instruction print = { .bits = bits, .conversion = conversion };

	print.is_signed = conversion.letter == 'd' || conversion.letter == 'i';
	number_add(out, &print, value);
}

static void flags_add(struct buffer *out, const struct instruction *at, uint64_t flags)
{
	const char *separator = "";

	for (size_t i = 0; flags && i < at->name_count; i++) {
		const struct named_value *entry = &at->names[i];

		if ((flags & entry->value) != entry->value)
			continue;
		flags &= ~entry->value;
		buffer_add_text(out, separator);
		buffer_add(out, entry->name, entry->length);
		separator = at->separator;
	}
	if (flags) {
		buffer_add_text(out, separator);
		buffer_add_hex(out, flags);
	}
}

static void cached_flags_add(struct buffer *out, const struct instruction *at, uint64_t flags)
{
	struct cached_flags *slot =
		&at->cache[(flags * UINT64_C(0x9e3779b97f4a7c15) >> 56) % FLAGS_CACHE_SLOTS];
	size_t start = out->length;

	if (slot->flags == flags) {
		buffer_add(out, slot->text, slot->length);
		return;
	}
	flags_add(out, at, flags);
	if (out->length - start <= sizeof(slot->text)) {
		*slot = (struct cached_flags){ flags, out->length - start };
		memcpy(slot->text, out->data + start, slot->length);
	}
}

static void symbolic_add(struct buffer *out, const struct instruction *at, uint64_t value)
{
	for (size_t i = 0; i < at->name_count; i++) {
		if (at->names[i].value == value) {
			buffer_add(out, at->names[i].name, at->names[i].length);
			return;
		}
	}
	buffer_add_hex(out, value);
}

static void text_add(struct buffer *out, struct cursor bytes, size_t most)
{
	if (bytes.failed)
		buffer_add_text(out, "(fault)");
	else
		escape_terminal(out, bytes.at, strnlen(bytes.at, MIN(bytes.left, most)));
}

/* Takes the backslash from each quote, and drops a last line break. */
static const char *constant_clean(struct arena *arena, const char *text, size_t length)
{
	auto_buffer struct buffer plain = { 0 };

	if (length >= 2 && text_after(text + length - 2, "\\n"))
		length -= 2;
	for (size_t i = 0; i < length; i++)
		if (i + 1 == length || !text_after(text + i, "\\\""))
			buffer_add_char(&plain, text[i]);
	return escape_terminal_copy(arena, buffer_text(&plain));
}

/* A line is: 0xffffffff81234567 : "text" */
static void constants_parse(struct constants *constants)
{
	struct arena *arena = constants->arena;
	char *text = arena_strdup(arena, constants->read(constants));

	constants->is_read = true;
	for (char *line; (line = strsep(&text, "\n"));) {
		uint64_t key = strtoull(line, &line, 16);
		const char *quoted = text_after(line, " : \"");

		if (quoted && *quoted)
			map_put_number(arena, &constants->texts, key,
				       constant_clean(arena, quoted, strlen(quoted) - 1));
	}
}

const char *constant_find(struct constants *constants, uint64_t address)
{
	if (constants && !constants->is_read)
		constants_parse(constants);
	return constants ? map_get_number(&constants->texts, address) : NULL;
}

static void constant_add(struct buffer *out, struct constants *constants, uint64_t address)
{
	const char *text = address ? constant_find(constants, address) : "(null)";

	if (text)
		buffer_add_text(out, text);
	else
		buffer_add_hex(out, address);
}

static inline uint64_t fixed_number(const struct event_field *field, const struct event *event)
{
	uint64_t raw = bytes_number(event->data + field->offset, field->size);

	return field->kind == VALUE_SIGNED ? number_extend(raw, field->bits, true) : raw;
}

static uint64_t element_number(const struct instruction *at, struct cursor bytes, uint64_t index)
{
	cursor_take(&bytes, MIN(index, bytes.left) * at->field->element_size);
	return number_extend(cursor_number(&bytes, at->field->element_size), at->bits,
			     at->is_signed);
}

uint64_t binary_run(const struct instruction *at, uint64_t left, uint64_t right)
{
	return number_extend(binary_apply((enum binary)at->number, at->is_signed,
					  number_extend(left, at->bits, at->is_signed),
					  number_extend(right, at->bits, at->is_signed)),
			     at->bits, at->is_signed);
}

static inline void literal_add(struct buffer *out, const struct instruction *at)
{
	char *room = buffer_reserve(out, at->literal_length + LITERAL_STRIDE);

	for (size_t done = 0; done < at->literal_length; done += LITERAL_STRIDE)
		memcpy(room + done, at->literal + done, LITERAL_STRIDE);
	out->length += at->literal_length;
}

/* NOLINTBEGIN(clang-analyzer-core.*): the compiler pushes each value before it is used. */
static struct conversion conversion_pop(const struct instruction *at, uint64_t **top)
{
	uint64_t precision = at->conversion.takes_precision ? *(*top)-- : 0;
	uint64_t width = at->conversion.takes_width ? *(*top)-- : 0;

	return conversion_complete(at->conversion, (int32_t)width, (int32_t)precision);
}

void program_run(const struct instruction *program, struct kallsyms *kallsyms,
		 struct constants *constants, struct buffer *out, const struct event *event)
{
	uint64_t stack[PROGRAM_STACK_SIZE], *top = stack, value;
	struct conversion conversion;
	size_t mark = 0;

	for (const struct instruction *next = program, *at;;) {
		at = next++;
		if (at->literal_length)
			literal_add(out, at);
		switch (at->op) {
		case OP_END:
			return;
		case OP_NOTHING:
			break;
		case OP_CONSTANT:
			*++top = at->number;
			break;
		case OP_FIELD:
			*++top = fixed_number(at->field, event);
			break;
		case OP_ELEMENT:
			*top = element_number(at, field_bytes(at->field, event), *top);
			break;
		case OP_LENGTH:
			*++top = field_bytes(at->field, event).left;
			break;
		case OP_CAST:
			*top = number_extend(*top, at->bits, at->is_signed);
			break;
		case OP_BINARY:
			top--;
			*top = binary_run(at, top[0], top[1]);
			break;
		case OP_JUMP:
			next = program + at->number;
			break;
		case OP_JUMP_UNLESS:
			next = *top-- ? next : program + at->number;
			break;
		case OP_NUMBER:
			value = *top--;
			if (at->conversion.takes_width || at->conversion.takes_precision)
				conversion_number_add(out, conversion_pop(at, &top), at->bits,
						      value);
			else
				number_add(out, at, value);
			break;
		case OP_FIELD_NUMBER:
			number_add(out, at, fixed_number(at->field, event));
			break;
		case OP_CHARACTER:
			escape_terminal(out, &(char){ (char)*top-- }, 1);
			break;
		case OP_SYMBOL:
			symbol_add(out, kallsyms, *top--, (enum symbol_style)at->number);
			break;
		case OP_CONSTANT_TEXT:
			constant_add(out, constants, *top--);
			break;
		case OP_FLAGS:
			cached_flags_add(out, at, *top--);
			break;
		case OP_SYMBOLIC:
			symbolic_add(out, at, *top--);
			break;
		case OP_HEX:
		case OP_ARRAY:
			program_memory_add(out, at, event, *top--);
			break;
		case OP_TEXT:
			text_add(out, field_bytes(at->field, event), SIZE_MAX);
			break;
		case OP_TEXT_START:
			value = *top--;
			text_add(out, field_bytes(at->field, event), MAX((int32_t)value, 0));
			break;
		case OP_PATTERN:
		case OP_NETWORK:
			program_memory_add(out, at, event, 0);
			break;
		case OP_BITMASK:
			program_bitmask_add(out, field_bytes(at->field, event));
			break;
		case OP_MARK:
			mark = out->length;
			break;
		case OP_FIT:
			conversion = conversion_pop(at, &top);
			conversion_fit(out, mark, &conversion);
			break;
		}
	}
}
/* NOLINTEND(clang-analyzer-core.*) */
