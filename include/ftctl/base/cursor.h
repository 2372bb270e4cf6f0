/*
 * A bounds-checked reader of binary data in this machine's byte order. A read past the end
 * gives zero or NULL and sets `failed`, so a parser can check once, after several reads.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const char *at;
	size_t left;
	bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ data, size, false };
}

/* An unsigned number of 1, 2, 4 or 8 bytes at any alignment; 0 for another size. */
static inline uint64_t bytes_number(const void *bytes, size_t size)
{
	uint16_t two;
	uint32_t four;
	uint64_t eight;

	switch (size) {
	case 1:
		return *(const uint8_t *)bytes;
	case 2:
		memcpy(&two, bytes, 2);
		return two;
	case 4:
		memcpy(&four, bytes, 4);
		return four;
	case 8:
		memcpy(&eight, bytes, 8);
		return eight;
	default:
		return 0;
	}
}

const void *cursor_take(struct cursor *cursor, size_t size);
uint64_t cursor_number(struct cursor *cursor, size_t size);
/* A string whose NUL lies within the data. */
const char *cursor_string(struct cursor *cursor);
