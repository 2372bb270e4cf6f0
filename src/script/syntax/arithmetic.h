/* The binary operators on 64 bits. */
#pragma once

#include "ast.h"

/* As eBPF has them: division is unsigned, and x / 0 is 0. */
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

/* As C has them, for what is worked out while compiling. */
static inline uint64_t constants_apply(enum operation op, bool is_signed, uint64_t a, uint64_t b)
{
	bool divides = op == OP_DIVIDE || op == OP_REMAINDER;

	/* The least number divided by -1 would overflow. */
	if (is_signed && divides && (int64_t)b == -1)
		return op == OP_DIVIDE ? -a : 0;
	if (is_signed && divides && b)
		return (uint64_t)(op == OP_DIVIDE ? (int64_t)a / (int64_t)b
						  : (int64_t)a % (int64_t)b);
	if (is_signed && op == OP_SHIFT_RIGHT && (int64_t)a < 0)
		return ~(~a >> (b & 63));
	return binary_apply(op, is_signed, a, b);
}
