/*
 * Translates a comparison from the user's terms into tests of the stored bits, which the kernel and
 * the reader can both make. A filter has neither arithmetic nor masks, only "any of these bits":
 *
 *   reason == NO_SOCKET     reason == 3
 *   reason ~ "*_CSUM"       reason == 9 || reason == 10 || reason == 13
 *   port == 8080            port == 36895                           big-endian
 *   port < 1024             !(port & 0xf8) && !(port & 4)           big-endian
 *   pointer == -ENOENT      pointer == 0xfffffffffffffffe || pointer == 0xfffffffe
 *
 * A comparison with an address stays one, and gets its `network`.
 */
#pragma once

#include "ftctl/event/filter.h"

/* More names for numbers than a field's own and those of C headers. */
struct enumerators {
	bool (*find)(struct enumerators *self, const char *name, int64_t *value);
};

/* What is compared. */
struct operand_terms {
	struct notation notation;
	enum value_kind kind;
	unsigned int bits;
	bool is_partial;		 /* the stored number has more bits, or a sign */
	bool is_array;			 /* so it can only be an address */
	struct enumerators *enumerators; /* or NULL */
};

/* Leaves alone a comparison that needs no translation. Else the node may become a tree. */
struct error *comparison_translate(struct arena *arena, struct filter *node,
				   const struct operand_terms *terms);
/* For the kernel: whether the bits of a field under the mask are these. */
const char *bits_test_text(struct arena *arena, const char *field, uint64_t mask, uint64_t bits);
