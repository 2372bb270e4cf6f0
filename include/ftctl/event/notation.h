/*
 * What a field's bits stand for, to a person. Records, the kernel's tables and bound filters all
 * have the bits as they are in memory. A notation is applied at the two edges only: where a value
 * is shown, and where a filter's constant is read.
 *
 *   notation      bits          text             JSON          in a filter
 *   enum          3             3(NO_SOCKET)     3             == NO_SOCKET
 *   errno         0xff...fe     -2(ENOENT)       -2            == -ENOENT
 *   big-endian    0x901f        8080             8080          == 8080
 *   IPv4          0x100007f     127.0.0.1        "127.0.0.1"   == 127.0.0.0/8
 */
#pragma once

#include "ftctl/event/value_names.h"

enum notation_kind {
	NOTATION_NONE,
	NOTATION_ENUM,
	NOTATION_FLAGS,
	NOTATION_ERRNO,
	NOTATION_BIG_ENDIAN,
	NOTATION_IPV4,
	NOTATION_IPV6,
	NOTATION_SOCKET, /* a sockaddr of either family */
	NOTATION_PATH,
} __attribute__((packed));

struct notation {
	enum notation_kind kind;
	/* By a C type or a print format, and not by the user. JSON then has the bits as they are.
	 */
	bool is_implied;
	const struct value_names *names; /* of an enum or flags */
};

/* What the user writes after a colon. */
struct notation_type {
	const char *name;
	enum notation_kind kind;
	unsigned int bits; /* 0 for any */
};

/* NULL if it is another type, or none. */
const struct notation_type *notation_type_find(const char *name);

static inline bool notation_is_address(struct notation notation)
{
	return notation.kind >= NOTATION_IPV4 && notation.kind <= NOTATION_SOCKET;
}

/* Whether a number's bytes are in the network's order. */
static inline bool notation_is_swapped(struct notation notation)
{
	return notation.kind == NOTATION_BIG_ENDIAN || notation.kind == NOTATION_IPV4;
}

/* One character for all but the names, in recordings and lasting probes. */
char notation_letter(struct notation notation);
/* NOTATION_NONE for a letter of a later ftctl. */
struct notation notation_of_letter(char letter);
