#include "ftctl/base/hex.h"

#include <stdio.h>

char *text_to_hex(struct arena *arena, const char *text)
{
	char *digits = arena_alloc(arena, 2 * strlen(text) + 1);

	for (size_t i = 0; text[i]; i++)
		snprintf(digits + 2 * i, 3, "%02x", (unsigned char)text[i]);
	return digits;
}

char *text_from_hex(struct arena *arena, const char *digits)
{
	size_t length = strlen(digits) / 2;
	char *text = arena_alloc(arena, length + 1);

	for (size_t i = 0; i < length; i++)
		text[i] =
			(char)strtol((char[]){ digits[2 * i], digits[2 * i + 1], '\0' }, NULL, 16);
	return text;
}
