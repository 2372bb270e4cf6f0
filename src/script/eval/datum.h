/*
 * A value as the script runs. It has no type of its own: that is in the node which gave it.
 *
 * A tuple, and a map's key, is its elements packed one after another. A number takes 8 bytes, and
 * anything else a length of 4 bytes and then its own. (7, "ab") is 14 bytes:
 *
 *	07 00 00 00 00 00 00 00  02 00 00 00  61 62
 */
#pragma once

#include "script/model/value_type.h"

struct datum {
	uint64_t number;
	const char *bytes;
	size_t length;
	bool is_own;   /* a text that the script wrote, which is printed as it is */
	bool is_known; /* of a cell: the kernel could read it */
};

static inline struct datum datum_number(uint64_t number)
{
	return (struct datum){ number };
}

static inline struct cursor datum_bytes(struct datum datum)
{
	return cursor_over(datum.bytes ?: "", datum.length);
}

void datum_pack(struct buffer *out, const struct value_type *type, struct datum datum);
/* What is missing, as in a tuple that was never assigned, is 0 or empty. */
struct datum datum_unpack(struct cursor *packed, const struct value_type *type);
/* The bytes of a tuple or an array that holds only zeros, and how many those are. */
void zero_add(struct buffer *out, const struct value_type *type);
size_t zero_size(const struct value_type *type);
/* Less than, equal to or greater than 0, as strcmp() gives. */
int datum_compare(const struct value_type *type, struct datum a, struct datum b);
