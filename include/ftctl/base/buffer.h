/* A growable byte buffer for building output without stdio. A zeroed buffer is empty. */
#pragma once

#include "ftctl/base/arena.h"

struct buffer {
	char *data;
	size_t length;
	size_t capacity;
};

#define auto_buffer __attribute__((cleanup(buffer_release)))

void buffer_release(struct buffer *buffer);
/* Has the arena release it. The buffer may not move or go out of scope before that. */
void buffer_defer(struct arena *arena, struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra);

/* Returns room for `extra` more bytes, which the caller adds to `length` once written. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (__builtin_expect(buffer->capacity - buffer->length <= extra, 0))
		buffer_grow(buffer, extra);
	return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	memcpy(buffer_reserve(buffer, size), data, size);
	buffer->length += size;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_add_if(struct buffer *buffer, bool condition, const char *text)
{
	if (condition)
		buffer_add_text(buffer, text);
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
	*buffer_reserve(buffer, 1) = c;
	buffer->length++;
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count);
/* Decimal, padded on the left with `pad` to at least `width` characters. */
void buffer_add_padded(struct buffer *buffer, uint64_t value, size_t width, char pad);
void buffer_add_unsigned(struct buffer *buffer, uint64_t value);
void buffer_add_signed(struct buffer *buffer, int64_t value);
/* Lower-case hexadecimal, with zeros in front up to `width` digits. */
void buffer_add_hex_digits(struct buffer *buffer, uint64_t value, size_t width);
/* The same after "0x". */
void buffer_add_hex(struct buffer *buffer, uint64_t value);
void buffer_printf(struct buffer *buffer, const char *format, ...) printf_like(2);

/* The contents as a C string, valid until the buffer next changes. */
const char *buffer_text(struct buffer *buffer);
