/* What a script's types have in common. */
#pragma once

#include "script/syntax/ast.h"

static inline struct value_type type_of_integer(unsigned int bits, bool is_signed)
{
	return (struct value_type){ KIND_INTEGER, is_signed, .bits = bits };
}

static inline bool kind_is_number(enum kind kind)
{
	return kind == KIND_INTEGER || kind == KIND_POINTER || kind == KIND_OBJECT;
}

/* "a string", "a tuple (an integer, a string)". */
const char *type_name(struct arena *arena, const struct value_type *type);
/* Whether one variable, or one map, can hold both. */
bool types_agree(const struct value_type *a, const struct value_type *b);
