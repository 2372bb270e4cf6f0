/* The operators on integers, as eBPF has them: division is unsigned, and x / 0 is 0. */
#pragma once

#include "ftctl/base/number.h"
#include "script/syntax/ast.h"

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

static inline uint64_t binary_apply(enum operation op, bool is_signed, uint64_t a, uint64_t b)
{
	switch (op) {
	case OP_OR:
		return a || b;
	case OP_AND:
		return a && b;
	case OP_BIT_OR:
		return a | b;
	case OP_BIT_XOR:
		return a ^ b;
	case OP_BIT_AND:
		return a & b;
	case OP_EQUAL:
		return a == b;
	case OP_UNEQUAL:
		return a != b;
	case OP_LESS:
		return is_signed ? (int64_t)a < (int64_t)b : a < b;
	case OP_AT_MOST:
		return is_signed ? (int64_t)a <= (int64_t)b : a <= b;
	case OP_GREATER:
		return is_signed ? (int64_t)a > (int64_t)b : a > b;
	case OP_AT_LEAST:
		return is_signed ? (int64_t)a >= (int64_t)b : a >= b;
	case OP_SHIFT_LEFT:
		return a << (b & 63);
	case OP_SHIFT_RIGHT:
		return a >> (b & 63);
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return b ? a / b : 0;
	default:
		assert(op == OP_REMAINDER);
		return b ? a % b : a;
	}
}

/* Unlike the operator, this heeds the sign. */
static inline uint64_t number_divide(uint64_t a, uint64_t b, bool is_signed)
{
	assert(b);
	return is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
}

/* Whether a reader would expect another result than `binary_apply` gives. */
static inline bool is_negative_division(const struct node *node, uint64_t a, uint64_t b)
{
	return (node->op == OP_DIVIDE || node->op == OP_REMAINDER) && node->is_signed &&
	       (int64_t)(a | b) < 0;
}
