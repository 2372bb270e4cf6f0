#include "ftctl/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
	buffer->capacity = MAX(buffer->capacity * 2, buffer->length + extra + 256);
	buffer->data = memory_resize(buffer->data, buffer->capacity);
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count)
{
	memset(buffer_reserve(buffer, count), c, count);
	buffer->length += count;
}

void buffer_add_padded(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	char digits[20];
	size_t count = 0;

	do {
		digits[sizeof(digits) - ++count] = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	if (width > count)
		buffer_add_repeated(buffer, pad, width - count);
	buffer_add(buffer, digits + sizeof(digits) - count, count);
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t value)
{
	buffer_add_padded(buffer, value, 0, ' ');
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
	if (value < 0)
		buffer_add_char(buffer, '-');
	buffer_add_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buffer_add_hex(struct buffer *buffer, uint64_t value)
{
	size_t count = (size_t)(67 - __builtin_clzll(value | 1)) / 4;
	char *out = buffer_reserve(buffer, count + 2);

	out[0] = '0';
	out[1] = 'x';
	buffer->length += count + 2;
	for (; count; value >>= 4)
		out[1 + count--] = "0123456789abcdef"[value & 15];
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		abort();
	va_end(args);
	buffer_add_text(buffer, text);
}

const char *buffer_text(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}
