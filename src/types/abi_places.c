/* Turns the slots of a calling convention into fetches. */
#include "abi_private.h"

struct place abi_user_argument(struct arena *arena, const struct arch *arch, unsigned int number)
{
	size_t registers = arch->arguments.count;
	int64_t offset =
		(int64_t)(arch->stack_argument_start + arch->word_size * (number - registers - 1));
	struct fetch slot;

	assert(number >= 1);
	if (number <= registers)
		return (struct place){ fetch_direct(arch->arguments.names[number - 1]) };
	slot = fetch_memory(arena, fetch_direct(arch->stack_pointer), offset, false);
	slot.cannot_fail = true;
	return (struct place){ slot };
}

static void word_add(struct arena *arena, const struct arch *arch, unsigned int number,
		     struct piece piece, piece_list *pieces)
{
	if (number)
		piece.fetch = abi_user_argument(arena, arch, number).fetch;
	else
		piece.unavailable = reason_float_register;
	vector_push(arena, pieces, piece);
}

static void spread_add(struct arena *arena, const struct arch *arch, unsigned int number,
		       uint64_t size, piece_list *pieces)
{
	for (uint64_t done = 0, taken; done < size; done += taken, number++) {
		taken = size - done;
		if (number <= arch->arguments.count)
			taken = MIN(taken, arch->word_size);
		word_add(arena, arch, number, (struct piece){ done, taken }, pieces);
	}
}

piece_list abi_user_pieces(struct arena *arena, const struct arch *arch,
			   const struct abi_slot *slot, uint64_t size)
{
	piece_list pieces = { 0 };

	if (!slot->number && slot->unavailable != reason_float_register)
		return pieces;
	if (slot->is_indirect || slot->is_on_stack) {
		struct place argument = abi_user_argument(arena, arch, slot->number);

		vector_push(arena, &pieces,
			    (struct piece){ 0, size, abi_slot_place(arena, slot, argument).fetch });
		return pieces;
	}
	if (slot->is_spread) {
		spread_add(arena, arch, slot->number, size, &pieces);
		return pieces;
	}
	if (slot->integer_size) {
		uint64_t end = slot->integer_offset + slot->integer_size;
		struct piece rest = { 0, slot->integer_offset };

		if (!slot->integer_offset)
			rest = (struct piece){ end, size - end };
		word_add(arena, arch, slot->number,
			 (struct piece){ slot->integer_offset, slot->integer_size }, &pieces);
		word_add(arena, arch, 0, rest, &pieces);
		return pieces;
	}
	if (!slot->number && !slot->second) {
		word_add(arena, arch, 0, (struct piece){ 0, size }, &pieces);
		return pieces;
	}
	word_add(arena, arch, slot->number, (struct piece){ 0, MIN(size, 8) }, &pieces);
	if (size > 8)
		word_add(arena, arch, slot->second, (struct piece){ 8, size - 8 }, &pieces);
	return pieces;
}

struct place abi_kernel_argument(struct arena *arena, const struct arch *arch, unsigned int number)
{
	size_t registers = arch->arguments.count;

	if (arch->kernel_lacks_numbered_arguments && number >= 1 && number <= registers)
		return abi_user_argument(arena, arch, number);
	if (number <= registers || arch->kernel_reads_stack_arguments)
		return (struct place){ fetch_direct(arena_printf(arena, "$arg%u", number)) };
	return (struct place){ fetch_direct(arena_printf(
		arena, "$stack%zu",
		arch->stack_argument_start / arch->word_size + number - registers - 1)) };
}

struct place abi_slot_place(struct arena *arena, const struct abi_slot *slot, struct place argument)
{
	if (!slot->number)
		return place_unavailable(NULL, slot->unavailable);
	if (slot->is_indirect)
		argument.fetch = fetch_memory(arena, argument.fetch, 0, false);
	return argument;
}

struct place abi_kernel_parameter(struct arena *arena, const struct arch *arch,
				  const struct abi_slot *slot, const struct type *type)
{
	struct place place =
		abi_slot_place(arena, slot, abi_kernel_argument(arena, arch, slot->number));

	/* Where the arguments are plain registers, a value can be put together from several. */
	if (arch->kernel_lacks_numbered_arguments && slot->number && type->size > arch->word_size)
		return place_of_pieces(arena, type, abi_user_pieces(arena, arch, slot, type->size));
	place.type = type;
	return place;
}

struct place abi_return_value(struct arena *arena, const struct type *type)
{
	const struct arch *arch = arch_host();
	piece_list halves = { 0 };

	if (type && type->kind == TYPE_VOID)
		return place_unavailable(NULL, "the function returns nothing");
	if (type && type->kind == TYPE_FLOAT)
		return place_unavailable(type, reason_float_register);
	if (type && !abi_returns_integers(arch, type))
		return place_unavailable(type, "it is a struct that is not returned in a register");
	if (!type || type->size != 8 || arch->word_size == 8)
		return (struct place){ .fetch = fetch_direct("$retval"), .type = type };
	vector_push(arena, &halves, (struct piece){ 0, 4, fetch_direct("$retval") });
	word_add(arena, arch, 2, (struct piece){ 4, 4 }, &halves);
	return place_of_pieces(arena, type, halves);
}
