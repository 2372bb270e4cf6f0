#include "ftctl/base/buffer.h"

#include <endian.h>
#include <stdio.h>

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

static void deferred_release(void *buffer)
{
	buffer_release(buffer);
}

void buffer_defer(struct arena *arena, struct buffer *buffer)
{
	arena_defer(arena, deferred_release, buffer);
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

/* The bit length times log10(2), which is 1233 / 4096, gives the count of digits to within one. */
static size_t digit_count(uint64_t value)
{
	static const uint64_t powers[] = { 0,	 1e1,  1e2,  1e3,  1e4,	 1e5,  1e6,
					   1e7,	 1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
					   1e14, 1e15, 1e16, 1e17, 1e18, 1e19 };
	size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return value >= powers[guess] ? guess + 1 : guess;
}

void buffer_add_padded(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	size_t count = MAX(digit_count(value), width);
	char *start = buffer_reserve(buffer, count), *at = start + count;

	buffer->length += count;
	for (; value >= 100; value /= 100)
		memcpy(at -= 2, &pairs[value % 100 * 2], 2);
	if (value >= 10)
		memcpy(at -= 2, &pairs[value * 2], 2);
	else
		*--at = (char)('0' + value);
	while (at > start)
		*--at = pad;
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

/* Spreads the eight nibbles over eight bytes, and makes them digits all at once. */
static inline uint64_t hex_word(uint32_t value)
{
	uint64_t word = value, letters;

	word = (word | word << 16) & UINT64_C(0x0000ffff0000ffff);
	word = (word | word << 8) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word | word << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
	letters = (word + UINT64_C(0x0606060606060606)) >> 4 & UINT64_C(0x0101010101010101);
	return htobe64(word + UINT64_C(0x3030303030303030) + letters * ('a' - '0' - 10));
}

void buffer_add_hex_digits(struct buffer *buffer, uint64_t value, size_t width)
{
	size_t count = MAX((size_t)(67 - __builtin_clzll(value | 1)) / 4, MIN(width, 16));
	uint64_t words[2];

	if (width > count)
		buffer_add_repeated(buffer, '0', width - count);
	value <<= 64 - 4 * count;
	words[0] = hex_word(value >> 32);
	words[1] = hex_word(value);
	memcpy(buffer_reserve(buffer, sizeof(words)), words, sizeof(words));
	buffer->length += count;
}

void buffer_add_hex(struct buffer *buffer, uint64_t value)
{
	buffer_add(buffer, "0x", 2);
	buffer_add_hex_digits(buffer, value, 0);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		memory_exhausted();
	va_end(args);
	buffer_add_text(buffer, text);
}

const char *buffer_text(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}
