#include "ftctl/event/notation.h"

#include <ctype.h>

#include "ftctl/base/text.h"

/* By kind, and in capitals if it is implied. They are stored: never change one. */
static const char letters[] = "-nfebvwsp";

const struct notation_type *notation_type_find(const char *name)
{
	static const struct notation_type types[] = {
		{ "errno", NOTATION_ERRNO },	     { "be16", NOTATION_BIG_ENDIAN, 16 },
		{ "be32", NOTATION_BIG_ENDIAN, 32 }, { "be64", NOTATION_BIG_ENDIAN, 64 },
		{ "ipv4", NOTATION_IPV4, 32 },	     { "ipv6", NOTATION_IPV6, 128 },
		{ "path", NOTATION_PATH },
	};

	for (size_t i = 0; name && i < ARRAY_COUNT(types); i++)
		if (text_equal(name, types[i].name))
			return &types[i];
	return NULL;
}

char notation_letter(struct notation notation)
{
	char letter = letters[notation.kind];

	return (char)(notation.is_implied ? toupper(letter) : letter);
}

struct notation notation_of_letter(char letter)
{
	const char *found = letter ? strchr(letters, tolower((unsigned char)letter)) : NULL;

	if (!found)
		return (struct notation){ 0 };
	return (struct notation){ (enum notation_kind)(found - letters), *found != letter };
}
