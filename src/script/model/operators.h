/* The operators on integers that depend on a type. */
#pragma once

#include "ftctl/base/number.h"
#include "script/syntax/arithmetic.h"

/* A variable can hold more than its type, and is then not cut. */
static inline uint64_t unary_apply(enum operation op, const struct value_type *type, uint64_t a)
{
	unsigned int bits = number_extend(a, type->bits, type->is_signed) == a ? type->bits : 64;

	if (op == OP_NOT)
		return !a;
	return number_extend(op == OP_INVERT ? ~a : -a, bits, type->is_signed);
}

static inline uint64_t cast_apply(const struct value_type *type, uint64_t a)
{
	return type->is_boolean ? a != 0 : number_extend(a, type->bits, type->is_signed);
}

/* Unlike the operator, this heeds the sign. */
static inline uint64_t number_divide(uint64_t a, uint64_t b, bool is_signed)
{
	assert(b);
	return is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
}

static inline bool is_division_by_zero(const struct node *node, uint64_t b)
{
	return (node->op == OP_DIVIDE || node->op == OP_REMAINDER) && !b;
}

/* Whether a reader would expect another result than `binary_apply` gives. */
static inline bool is_negative_division(const struct node *node, uint64_t a, uint64_t b)
{
	return (node->op == OP_DIVIDE || node->op == OP_REMAINDER) && node->is_signed &&
	       (int64_t)(a | b) < 0;
}
