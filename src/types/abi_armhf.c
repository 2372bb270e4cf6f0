/*
 * The calling convention of armhf. A value takes a register for each of its words, and one that is
 * aligned to 8 bytes starts at an even register. What does not fit goes on the stack:
 *
 *   long long f(int a, long long b, double c, int d)
 *
 *   a    %r0
 *   b    %r2 and %r3, which leaves %r1 unused
 *   c    unavailable: it is in a floating-point register
 *   d    +0(%sp)
 */
#include "abi_private.h"

#define WORD 4
#define SINGLE_REGISTERS 16
#define ALL_FLOATS ((1U << SINGLE_REGISTERS) - 1)

/* A float takes the first free register, even one that a double has left before it. */
static struct abi_slot floats_assign(struct allocator *state, const struct type *type,
				     const struct parts *parts)
{
	unsigned int step = parts->float_size / WORD, count = type->size / WORD;

	if (state->may_move_floats || !step || parts->float_size > 8 || parts->is_misaligned ||
	    parts->float_bytes != bytes_mask(0, type->size))
		return uncertain_assign(state);
	if (state->floats_unknown) {
		state->stack_unknown = true;
		return (struct abi_slot){ 0, reason_uncertain };
	}
	for (unsigned int first = 0; first + count <= SINGLE_REGISTERS; first += step) {
		if (!(state->floats & bytes_mask(first, count))) {
			state->floats |= bytes_mask(first, count);
			return (struct abi_slot){ 0, reason_float_register };
		}
	}
	state->floats = ALL_FLOATS;
	state->stack_unknown |= parts->is_overaligned && state->stack_words % 2;
	return aligned_stack_assign(state, type->size, step);
}

/* `is_certain` is false for a struct, whose alignment an attribute can change unseen. */
static struct abi_slot words_assign(struct allocator *state, uint64_t size, bool is_aligned,
				    bool is_certain)
{
	unsigned int count = state->arch->arguments.count;

	if (state->integers_unknown || (is_aligned && !is_certain && state->integers % 2))
		return uncertain_assign(state);
	if (is_aligned)
		state->integers = roundup(state->integers, 2);
	/* A value is split only while nothing is on the stack. */
	if (state->integers < count &&
	    (state->integers + howmany(size, WORD) <= count || !state->stack_words))
		return spread_assign(state, size);
	state->integers = count;
	state->stack_unknown |= is_aligned && !is_certain && state->stack_words % 2;
	return aligned_stack_assign(state, size, is_aligned ? 2 : 1);
}

static struct abi_slot slot_assign(struct allocator *state, const struct type *type)
{
	struct parts parts = parts_of(type);
	struct abi_slot slot;

	if (parts.passing == PASSING_BY_ADDRESS) {
		slot = words_assign(state, WORD, false, true);
		slot.is_indirect = true;
		return slot;
	}
	/* An array is a vector. gcc gives an empty class a register, and clang does not. */
	if (parts.passing || type->kind == TYPE_ARRAY || (type->size && !parts.scalars))
		return uncertain_assign(state);
	if (!type->size)
		return (struct abi_slot){ 0, "it is empty" };
	if (parts_are_alike_floats(type, &parts))
		return floats_assign(state, type, &parts);
	return words_assign(state, type->size,
			    parts.is_overaligned || (parts.widest >= 8 && type->size % 8 == 0),
			    !type_is_aggregate(type));
}

/* The address for a struct of more than a word is a hidden first argument. */
static bool result_assign(struct allocator *state, const struct type *type)
{
	struct parts parts = parts_of(type);
	bool has_floats = parts_are_alike_floats(type, &parts);

	if (type->kind == TYPE_ARRAY)
		uncertain_assign(state);
	if (!type_is_aggregate(type))
		return type->kind != TYPE_ARRAY && !has_floats;
	if (parts.passing == PASSING_BY_ADDRESS ||
	    (!parts.passing && !has_floats && type->size > WORD))
		state->integers = 1;
	else if (parts.passing || (has_floats && (state->may_move_floats ||
						  parts.float_bytes != bytes_mask(0, type->size))))
		uncertain_assign(state);
	else
		return !has_floats;
	return false;
}

const struct convention convention_armhf = { result_assign, slot_assign };
