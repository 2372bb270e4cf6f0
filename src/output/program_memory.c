/* The instructions that print a field as memory: in hexadecimal, as an array, as an address. */
#include <ctype.h>

#include "ftctl/base/ip_address.h"
#include "ftctl/base/number.h"
#include "program.h"

static void bytes_reverse(char *bytes, size_t length, size_t size)
{
	for (size_t at = 0; at + size <= length; at += size) {
		uint64_t number = number_swap(bytes_number(bytes + at, size), 8 * size);

		memcpy(bytes + at, &number, size);
	}
}

static void list_add(struct buffer *out, const struct instruction *at, struct cursor bytes,
		     uint64_t count)
{
	bool is_array = at->op == OP_ARRAY;

	count = MIN(count, at->most ?: count);
	buffer_add_if(out, is_array, "{");
	for (uint64_t i = 0; i < count && bytes.left >= at->number; i++) {
		buffer_add_if(out, i > 0, is_array ? "," : at->separator);
		buffer_add_if(out, is_array, "0x");
		buffer_add_hex_digits(out, cursor_number(&bytes, at->number), is_array ? 0 : 2);
	}
	buffer_add_if(out, is_array, "}");
}

void program_bitmask_add(struct buffer *out, struct cursor bytes)
{
	for (size_t word = bytes.left / 4; word-- > 0;) {
		buffer_add_hex_digits(out, bytes_number(bytes.at + 4 * word, 4), 8);
		buffer_add_if(out, word > 0, ",");
	}
}

/* Its number asks for capitals. */
static void pattern_add(struct buffer *out, const struct instruction *at, struct cursor bytes)
{
	size_t start = out->length;

	for (const char *sign = at->separator; *sign; sign++) {
		size_t index = *sign >= 'a' ? *sign - 'a' + 10 : *sign - '0';

		if (!isxdigit((unsigned char)*sign)) {
			buffer_add_char(out, *sign);
		} else if (index < bytes.left) {
			buffer_add_hex_digits(out, (unsigned char)bytes.at[index], 2);
		} else {
			out->length = start;
			buffer_add_text(out, "(fault)");
			return;
		}
	}
	for (size_t i = start; at->number && i < out->length; i++)
		out->data[i] = (char)toupper(out->data[i]);
}

static void network_add(struct buffer *out, enum network_form form, struct cursor bytes)
{
	size_t size = form == NETWORK_IPV4 ? IPV4_SIZE : IPV6_SIZE;

	ip_address_add(out, cursor_over(bytes.at, bytes.left < size ? 0 : size));
}

/* A big-endian kernel's numbers were reversed by their declared size, and are put back first. */
void program_memory_add(struct buffer *out, const struct instruction *at, const struct event *event,
			uint64_t count)
{
	struct cursor bytes = field_bytes(at->field, event);
	auto_free char *copy = NULL;

	if (event->type->model.is_big_endian && bytes.left) {
		bytes.at = copy = memcpy(memory_new(bytes.left), bytes.at, bytes.left);
		if (at->field->is_reordered)
			bytes_reverse(copy, bytes.left, at->field->element_size);
		if (at->op == OP_ARRAY)
			bytes_reverse(copy, bytes.left, at->number);
		if (at->op == OP_NETWORK && at->number == NETWORK_SOCKET)
			bytes_reverse(copy, MIN(bytes.left, 2), 2);
	}
	if (at->op == OP_PATTERN)
		pattern_add(out, at, bytes);
	else if (at->op != OP_NETWORK)
		list_add(out, at, bytes, count);
	else if (at->number == NETWORK_SOCKET)
		ip_socket_add(out, bytes);
	else
		network_add(out, (enum network_form)at->number, bytes);
}
