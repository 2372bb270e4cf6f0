/*
 * The names of an enum's values, or of flags. A tracepoint has them in its print format, often
 * without the start that they share in C. Both spellings are found, whichever the table has:
 *
 *   tag "skb_drop_reason", { 3, "NO_SOCKET" }      also SKB_DROP_REASON_NO_SOCKET
 *   { 1, "TCP_ESTABLISHED" }, { 7, "TCP_CLOSE" }   also ESTABLISHED and CLOSE
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/error.h"
#include "ftctl/base/map.h"
#include "ftctl/base/vector.h"

struct value_name {
	uint64_t value;
	const char *name;
};

/* The kernel has left the enumerator in a print format, in place of its value. */
struct unvalued_name {
	const char *enumerator, *name;
};

struct value_names {
	const char *tag; /* of the enum; or NULL */
	VECTOR(struct value_name) all;
	VECTOR(struct unvalued_name) unvalued;
	struct map by_value;
};

/* A value is shown by the first name that it gets. */
void value_names_add(struct arena *arena, struct value_names *names, uint64_t value,
		     const char *name);
/* NULL if it has none. */
const char *value_name_find(const struct value_names *names, uint64_t value);
/* "GFP_KERNEL|__GFP_ZERO|0x80", as the kernel does it; nothing if no bit has a name. */
void flag_names_add(struct buffer *out, const struct value_names *names, uint64_t flags);

bool value_names_parse(const struct value_names *names, const char *word, uint64_t *value);
/* For a word that this does not take. `field` is what has the names. */
struct error *value_names_error(const struct value_names *names, const char *field,
				const char *word) returns_error;
