#include "ftctl/base/cursor.h"

const void *cursor_take(struct cursor *cursor, size_t size)
{
	const char *start = cursor->at;

	if (cursor->failed || !start || size > cursor->left) {
		cursor->failed = true;
		return NULL;
	}
	cursor->at += size;
	cursor->left -= size;
	return start;
}

uint64_t cursor_number(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor_take(cursor, size);

	return bytes ? bytes_number(bytes, size) : 0;
}

const char *cursor_string(struct cursor *cursor)
{
	size_t length = cursor->left ? strnlen(cursor->at, cursor->left) : 0;

	return cursor_take(cursor, length + 1);
}
