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

static inline struct value_type type_of_boolean(void)
{
	return (struct value_type){ KIND_INTEGER, .is_boolean = true, .bits = 8 };
}

static inline struct value_type type_of_string(uint32_t size)
{
	return (struct value_type){ KIND_STRING, .size = size };
}

static inline bool type_is_enum(const struct value_type *type)
{
	return type->kind == KIND_INTEGER && type->c && type->c->kind == TYPE_ENUM;
}

/* Of a tuple's elements, the one that was written at that position. */
static inline size_t element_index(const struct value_type *tuple, size_t position)
{
	return tuple->order ? tuple->order[position] : position;
}

/* A map's key is a tuple of its parts. This says whether scripts see only the one part. */
static inline bool key_is_single(const struct value_type *key)
{
	return key->count == 1 && !key->names;
}

/* NULL unless it is an enum that has a name for the number. */
const char *enumerator_name(const struct value_type *type, uint64_t number);

/* "a string", "a tuple (an integer, a string)". */
const char *type_name(struct arena *arena, const struct value_type *type);
/* Whether one variable, or one map, can hold both. */
bool types_agree(const struct value_type *a, const struct value_type *b);
/*
 * Makes a type hold the values of another that agrees with it, as the new dialect does: uint8 and
 * int8 give int16. Returns whether it has changed.
 */
bool type_widen(struct arena *arena, struct value_type *type, const struct value_type *other);
