/*
 * The calling convention of riscv64. A value of up to two words takes the next registers, and a
 * larger one is passed by address. But a struct of two floats, or of a float and an integer, is
 * taken apart while there are registers for that. With a struct mixed of a double and an int:
 *
 *   long f(int a, struct mixed b, struct pair c)
 *
 *   a    %a0
 *   b    its double is unavailable, and its int is in %a1
 *   c    %a2 and %a3
 */
#include "abi_private.h"

#define WORD 8

static bool is_flattened(const struct parts *parts)
{
	return parts->float_size && parts->widest <= WORD && parts->scalars <= 2 &&
	       !parts->has_pointer && !parts->has_union;
}

/* A gap that no alignment explains may be a bitfield with no name, which counts as an integer. */
static bool flattening_is_certain(const struct type *type, const struct parts *parts)
{
	return !parts->has_bitfield && !parts->has_empty && !parts->is_misaligned &&
	       !parts->is_overaligned && type->size == parts->scalars * parts->widest;
}

static struct abi_slot words_assign(struct allocator *state, uint64_t size,
				    const struct parts *parts)
{
	if (state->integers_unknown)
		return uncertain_assign(state);
	if (state->integers < state->arch->arguments.count)
		return spread_assign(state, size);
	state->stack_unknown |= parts->is_overaligned && state->stack_words % 2;
	return aligned_stack_assign(state, size, parts->widest == 16 ? 2 : 1);
}

static struct abi_slot flattened_assign(struct allocator *state, const struct type *type,
					const struct parts *parts)
{
	unsigned int floats = parts->scalars - parts->has_integers;

	if (state->may_move_floats || state->floats_unknown || !flattening_is_certain(type, parts))
		return uncertain_assign(state);
	if (state->floats + floats > FLOAT_REGISTER_COUNT ||
	    state->integers + parts->has_integers > state->arch->arguments.count)
		return words_assign(state, type->size, parts);
	state->floats += floats;
	if (!parts->has_integers)
		return (struct abi_slot){ 0, reason_float_register };
	return (struct abi_slot){ ++state->integers,
				  .integer_offset = __builtin_ctzll(parts->integer_bytes),
				  .integer_size = __builtin_popcountll(parts->integer_bytes) };
}

static struct abi_slot slot_assign(struct allocator *state, const struct type *type)
{
	struct parts parts = parts_of(type);
	struct abi_slot slot;

	/* gcc gives an empty class a register, and clang before version 17 does not. */
	if (parts.passing == PASSING_UNKNOWN || (!parts.passing && type->size && !parts.scalars))
		return uncertain_assign(state);
	if (!parts.passing && !type->size)
		return (struct abi_slot){ 0, "it is empty" };
	/* An array is a vector, which is passed as integers. */
	if (!parts.passing && type->kind != TYPE_ARRAY && is_flattened(&parts))
		return flattened_assign(state, type, &parts);
	if (!parts.passing && type->size <= 2 * WORD)
		return words_assign(state, type->size, &parts);
	slot = words_assign(state, WORD, &(struct parts){ 0 });
	slot.is_indirect = true;
	return slot;
}

/* A result comes as the first parameter would go. If that is by address, the caller passes one. */
static bool result_assign(struct allocator *state, const struct type *type)
{
	struct allocator first = *state;
	struct abi_slot slot;

	if (!type_is_aggregate(type) && type->kind != TYPE_ARRAY)
		return type->kind != TYPE_FLOAT;
	slot = slot_assign(&first, type);
	if (slot.is_indirect)
		state->integers = 1;
	else if (first.integers_unknown && (type->size > 2 * WORD || parts_of(type).passing))
		uncertain_assign(state);
	return slot.is_spread && !slot.is_indirect;
}

const struct convention convention_riscv64 = { result_assign, slot_assign };
