/*
 * A probe at a function's entry sees registers, and a prototype lists parameters. The two are not
 * numbered alike: a float takes no integer register, a small struct may take two, and a large
 * result takes one for its address. So the parameters are assigned in order, as a compiler does.
 * On x86-64, with a struct pair of two longs:
 *
 *   long f(int a, double b, struct pair c, char *d)
 *
 *   a    argument 1, %di
 *   b    unavailable: it is in a floating-point register
 *   c    argument 2, %si, and it also uses up %dx
 *   d    argument 4, %cx
 *
 * After a parameter whose passing is not certain, such as a struct with a vector, no other gets a
 * place.
 */
#include "ftctl/types/abi.h"

#define FLOAT_REGISTER_COUNT 8
/* Damaged types can have no end. */
#define PART_LIMIT 1000
#define NESTING_LIMIT 16
/* No larger value travels in registers: four long doubles on arm64. */
#define REGISTERS_SIZE_MAX 64

static const char uncertain[] = "its register depends on how a struct is passed by value";

/* What the scalars within a value come to. */
struct parts {
	enum passing passing;
	size_t visited;
	uint64_t integer_bytes, float_bytes; /* a bit for each of its first bytes */
	uint64_t float_size;		     /* of the widest */
	bool has_integers, floats_differ, is_misaligned;
	bool may_align_to_16, is_overaligned;
};

static uint64_t bytes_mask(uint64_t first, uint64_t count)
{
	if (first >= 64)
		return 0;
	return (count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1) << first;
}

static void scalar_add(struct parts *parts, const struct member *part)
{
	const struct type *type = part->type;
	uint64_t unit = type->size, size = type->size;

	if (part->bit_size)
		size = (part->bit_offset % 8 + part->bit_size + 7) / 8;
	else if (!unit || unit > 16)
		parts->passing = parts->passing ?: PASSING_UNKNOWN;
	else if (part->bit_offset % (unit * 8))
		parts->is_misaligned = true;
	parts->may_align_to_16 |= unit == 16;
	if (type->kind != TYPE_FLOAT) {
		parts->has_integers = true;
		parts->integer_bytes |= bytes_mask(part->bit_offset / 8, size);
		return;
	}
	parts->floats_differ |= parts->float_size && parts->float_size != unit;
	parts->float_size = MAX(parts->float_size, unit);
	parts->float_bytes |= bytes_mask(part->bit_offset / 8, size);
}

static void parts_add(struct parts *parts, const struct member *part, int depth)
{
	const struct type *type = part->type;

	if (parts->passing != PASSING_BY_ADDRESS && type->passing)
		parts->passing = type->passing;
	parts->is_overaligned |= type->is_overaligned;
	if (depth > NESTING_LIMIT || ++parts->visited > PART_LIMIT ||
	    (type->kind == TYPE_ARRAY && !type->count)) {
		parts->passing = parts->passing ?: PASSING_UNKNOWN;
	} else if (type->kind == TYPE_ARRAY) {
		for (uint64_t i = 0;
		     i < MIN(type->count, REGISTERS_SIZE_MAX) && parts->visited <= PART_LIMIT; i++)
			parts_add(parts,
				  &(struct member){ "", type->target,
						    part->bit_offset + i * type->target->size * 8 },
				  depth + 1);
	} else if (type_is_aggregate(type)) {
		vector_each(member, type_members(type))
			parts_add(parts,
				  &(struct member){ "", member->type,
						    part->bit_offset + member->bit_offset,
						    member->bit_size },
				  depth + 1);
	} else {
		scalar_add(parts, part);
	}
}

enum abi_class {
	CLASS_UNKNOWN,
	CLASS_EMPTY,
	CLASS_REGISTERS, /* while there are enough; and then the stack */
	CLASS_STACK,
	CLASS_ADDRESS,
	CLASS_VECTOR, /* in no integer register; the rest depends on the compiler's options */
};

struct classified {
	enum abi_class kind;
	unsigned int integers, floats; /* how many registers it takes */
	bool starts_with_float;
	bool may_start_even; /* on arm64, at a register with an even number */
};

/* Each 8 bytes go in an integer register if they hold an integer, and else in one for floats. */
static struct classified x86_64_classify(const struct type *type, const struct parts *parts)
{
	struct classified result = { CLASS_REGISTERS };

	if (type->size > 16 || parts->is_misaligned)
		return (struct classified){ CLASS_STACK };
	/* A long double goes on the stack, and a __float128 in a register. */
	if (parts->float_size > 8)
		return (struct classified){ parts->has_integers ? CLASS_UNKNOWN : CLASS_VECTOR };
	if (type->size == 1 && !parts->has_integers)
		return (struct classified){ CLASS_EMPTY };
	for (uint64_t first = 0; first < type->size; first += 8) {
		uint64_t word = bytes_mask(first, MIN(8, type->size - first));

		if (parts->integer_bytes & word) {
			result.integers++;
			continue;
		}
		if (first && parts->is_overaligned && !(parts->float_bytes & word))
			continue;
		/* A gap may be padding, or a bitfield with no name, which is an integer to gcc. */
		if ((parts->float_bytes & word) != word)
			return (struct classified){ CLASS_UNKNOWN };
		result.floats++;
		result.starts_with_float |= !first;
	}
	return result;
}

/* Up to four floats of one size go in registers for floats, and any other value as integers. */
static struct classified arm64_classify(const struct type *type, const struct parts *parts)
{
	if (!parts->has_integers && parts->float_size && !parts->floats_differ &&
	    type->size <= 4 * parts->float_size) {
		if (parts->float_bytes != bytes_mask(0, type->size))
			return (struct classified){ CLASS_UNKNOWN };
		return (struct classified){ CLASS_REGISTERS, 0, type->size / parts->float_size,
					    true };
	}
	if (type->size > 16)
		return (struct classified){ CLASS_ADDRESS };
	return (struct classified){ CLASS_REGISTERS, (type->size + 7) / 8,
				    .may_start_even =
					    parts->may_align_to_16 || parts->is_overaligned };
}

static struct classified classify(const struct arch *arch, const struct type *type)
{
	struct parts parts = { 0 };

	/* C passes no array by value, so this is a vector. */
	if (type->kind == TYPE_ARRAY)
		return (struct classified){ type->size == 8 || type->size == 16 ? CLASS_VECTOR
										: CLASS_UNKNOWN };
	parts_add(&parts, &(struct member){ "", type }, 0);
	if (parts.passing)
		return (struct classified){ parts.passing == PASSING_BY_ADDRESS ? CLASS_ADDRESS
										: CLASS_UNKNOWN };
	if (!type->size)
		return (struct classified){ CLASS_EMPTY };
	if (arch->large_structs_on_stack)
		return x86_64_classify(type, &parts);
	return arm64_classify(type, &parts);
}

struct allocator {
	const struct arch *arch;
	unsigned int integers, floats;
	uint64_t stack_words;
	bool integers_unknown, floats_unknown, stack_unknown;
};

/* A size that is a multiple of 16 may come from an alignment, which would leave a gap. */
static struct abi_slot stack_assign(struct allocator *state, uint64_t size)
{
	uint64_t number = state->arch->arguments.count + 1 + state->stack_words;

	if ((size % 16 == 0 && state->stack_words % 2) || (size % 32 == 0 && state->stack_words) ||
	    size > UINT16_MAX)
		state->stack_unknown = true;
	state->stack_words += (size + 7) / 8;
	if (state->stack_unknown)
		return (struct abi_slot){ 0, uncertain, .is_on_stack = true };
	return (struct abi_slot){ number, .is_on_stack = true };
}

static struct abi_slot uncertain_assign(struct allocator *state)
{
	state->integers_unknown = state->floats_unknown = state->stack_unknown = true;
	return (struct abi_slot){ 0, uncertain };
}

static struct abi_slot registers_assign(struct allocator *state, struct classified class,
					const struct type *type)
{
	unsigned int first = state->integers + 1, count = state->arch->arguments.count;
	struct abi_slot slot = { 0 };

	if (class.floats && state->floats_unknown && !class.integers) {
		state->stack_unknown = true;
		return (struct abi_slot){ 0, uncertain };
	}
	if ((class.integers && state->integers_unknown) || (class.floats && state->floats_unknown))
		return uncertain_assign(state);
	/* Which of a struct's alignments counts there is beyond the type model. */
	if (class.may_start_even && state->integers % 2 && type->kind != TYPE_INTEGER)
		return uncertain_assign(state);
	if (class.may_start_even && state->integers % 2)
		state->integers = first++;
	/* clang before version 18 splits an __int128 between the last register and the stack. */
	if (type->kind == TYPE_INTEGER && class.integers == 2 && first == count)
		return uncertain_assign(state);
	if (state->integers + class.integers > count ||
	    state->floats + class.floats > FLOAT_REGISTER_COUNT) {
		/* arm64 gives no later parameter the registers that this one had to leave. */
		if (!state->arch->large_structs_on_stack && class.integers)
			state->integers = count;
		else if (!state->arch->large_structs_on_stack)
			state->floats = FLOAT_REGISTER_COUNT;
		return stack_assign(state, type->size);
	}
	state->integers += class.integers;
	state->floats += class.floats;
	if (class.starts_with_float)
		slot.unavailable = reason_float_register;
	else
		slot.number = first;
	if (class.integers > (class.starts_with_float ? 0 : 1))
		slot.second = state->integers;
	return slot;
}

static struct abi_slot slot_assign(struct allocator *state, const struct type *type)
{
	struct classified class = classify(state->arch, type);
	struct abi_slot slot;

	switch (class.kind) {
	case CLASS_EMPTY:
		return (struct abi_slot){ 0, "it is empty" };
	case CLASS_REGISTERS:
		return registers_assign(state, class, type);
	case CLASS_STACK:
		return stack_assign(state, type->size);
	case CLASS_ADDRESS:
		slot = registers_assign(state, (struct classified){ CLASS_REGISTERS, 1 },
					&(struct type){ .kind = TYPE_POINTER, .size = 8 });
		slot.is_indirect = true;
		return slot;
	case CLASS_VECTOR:
		state->floats_unknown = state->stack_unknown = true;
		return (struct abi_slot){ 0, uncertain };
	default:
		return uncertain_assign(state);
	}
}

/* On x86-64, the address for a result that fits no registers is a hidden first argument. */
static void result_assign(struct allocator *state, const struct type *type)
{
	enum abi_class class;

	if (!state->arch->large_structs_on_stack ||
	    (!type_is_aggregate(type) && type->kind != TYPE_ARRAY && type->size <= 16))
		return;
	class = classify(state->arch, type).kind;
	/* One of 32 or 64 bytes could be a vector, or a complex long double. */
	if (type_is_aggregate(type) && (class == CLASS_STACK || class == CLASS_ADDRESS ||
					(type->size > 16 && type->size != 32 && type->size != 64)))
		state->integers = 1;
	else if (class == CLASS_UNKNOWN || class == CLASS_STACK)
		uncertain_assign(state);
}

struct abi_slot *abi_slots(struct arena *arena, const struct arch *arch,
			   const struct function *function)
{
	struct abi_slot *slots = arena_alloc(arena, function->parameters.count * sizeof(*slots));
	struct allocator state = { .arch = arch };

	result_assign(&state, function->returns);
	for (size_t i = 0; i < function->parameters.count; i++)
		slots[i] = slot_assign(&state, function->parameters.items[i].type);
	return slots;
}

struct place abi_user_argument(struct arena *arena, const struct arch *arch, unsigned int number)
{
	size_t registers = arch->arguments.count;
	int64_t offset = (int64_t)(arch->stack_argument_start + 8 * (number - registers - 1));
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
	word_add(arena, arch, slot->number, (struct piece){ 0, MIN(size, 8) }, &pieces);
	if (size > 8)
		word_add(arena, arch, slot->second, (struct piece){ 8, size - 8 }, &pieces);
	return pieces;
}

struct place abi_kernel_argument(struct arena *arena, const struct arch *arch, unsigned int number)
{
	size_t registers = arch->arguments.count;

	if (number <= registers || arch->kernel_reads_stack_arguments)
		return (struct place){ fetch_direct(arena_printf(arena, "$arg%u", number)) };
	return (struct place){ fetch_direct(arena_printf(
		arena, "$stack%zu", arch->stack_argument_start / 8 + number - registers - 1)) };
}

struct place abi_slot_place(struct arena *arena, const struct abi_slot *slot, struct place argument)
{
	if (!slot->number)
		return place_unavailable(NULL, slot->unavailable);
	if (slot->is_indirect)
		argument.fetch = fetch_memory(arena, argument.fetch, 0, false);
	return argument;
}

static bool is_returned_as_integers(const struct type *type)
{
	struct classified class = classify(arch_host(), type);

	return class.kind == CLASS_REGISTERS && !class.floats;
}

struct place abi_return_value(const struct type *type)
{
	if (type && type->kind == TYPE_VOID)
		return place_unavailable(NULL, "the function returns nothing");
	if (type && type->kind == TYPE_FLOAT)
		return place_unavailable(type, reason_float_register);
	if (type && !is_returned_as_integers(type))
		return place_unavailable(type, "it is a struct that is not returned in a register");
	return (struct place){ .fetch = fetch_direct("$retval"), .type = type };
}
