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
#include "abi_private.h"

const char reason_uncertain[] = "its register depends on how a struct is passed by value";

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
	if (parts_are_alike_floats(type, parts)) {
		if (parts->float_bytes != bytes_mask(0, type->size))
			return (struct classified){ CLASS_UNKNOWN };
		return (struct classified){ CLASS_REGISTERS, 0, type->size / parts->float_size,
					    true };
	}
	if (type->size > 16)
		return (struct classified){ CLASS_ADDRESS };
	return (struct classified){ CLASS_REGISTERS, (type->size + 7) / 8,
				    .may_start_even =
					    parts->widest == 16 || parts->is_overaligned };
}

static struct classified classify(const struct arch *arch, const struct type *type)
{
	struct parts parts;

	/* C passes no array by value, so this is a vector. */
	if (type->kind == TYPE_ARRAY)
		return (struct classified){ type->size == 8 || type->size == 16 ? CLASS_VECTOR
										: CLASS_UNKNOWN };
	parts = parts_of(type);
	if (parts.passing)
		return (struct classified){ parts.passing == PASSING_BY_ADDRESS ? CLASS_ADDRESS
										: CLASS_UNKNOWN };
	if (!type->size)
		return (struct classified){ CLASS_EMPTY };
	if (arch->large_structs_on_stack)
		return x86_64_classify(type, &parts);
	return arm64_classify(type, &parts);
}

/* A size that is a multiple of 16 may come from an alignment, which would leave a gap. */
static struct abi_slot stack_assign(struct allocator *state, uint64_t size)
{
	uint64_t number = state->arch->arguments.count + 1 + state->stack_words;

	if ((size % 16 == 0 && state->stack_words % 2) || (size % 32 == 0 && state->stack_words) ||
	    size > UINT16_MAX)
		state->stack_unknown = true;
	state->stack_words += (size + 7) / 8;
	if (state->stack_unknown)
		return (struct abi_slot){ 0, reason_uncertain, .is_on_stack = true };
	return (struct abi_slot){ number, .is_on_stack = true };
}

struct abi_slot aligned_stack_assign(struct allocator *state, uint64_t size, unsigned int alignment)
{
	uint64_t first = roundup(state->stack_words, alignment);

	state->stack_unknown |= size > UINT16_MAX;
	if (state->stack_unknown)
		return (struct abi_slot){ 0, reason_uncertain, .is_on_stack = true };
	state->stack_words = first + howmany(size, state->arch->word_size);
	return (struct abi_slot){ state->arch->arguments.count + 1 + first, .is_on_stack = true };
}

struct abi_slot spread_assign(struct allocator *state, uint64_t size)
{
	unsigned int count = state->arch->arguments.count;
	uint64_t end = state->integers + howmany(size, state->arch->word_size);
	struct abi_slot slot = { state->integers + 1, .is_spread = true };

	assert(state->integers < count);
	if (size > UINT16_MAX || (end > count && (state->stack_words || state->stack_unknown)))
		return uncertain_assign(state);
	state->integers = MIN(end, count);
	state->stack_words += end - state->integers;
	return slot;
}

struct abi_slot uncertain_assign(struct allocator *state)
{
	state->integers_unknown = state->floats_unknown = state->stack_unknown = true;
	return (struct abi_slot){ 0, reason_uncertain };
}

static struct abi_slot registers_assign(struct allocator *state, struct classified class,
					const struct type *type)
{
	unsigned int first = state->integers + 1, count = state->arch->arguments.count;
	struct abi_slot slot = { 0 };

	if (class.floats && state->floats_unknown && !class.integers) {
		state->stack_unknown = true;
		return (struct abi_slot){ 0, reason_uncertain };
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
		return (struct abi_slot){ 0, reason_uncertain };
	default:
		return uncertain_assign(state);
	}
}

/* On x86-64, the address for a result that fits no registers is a hidden first argument. */
static void hidden_argument_assign(struct allocator *state, const struct type *type)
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

static bool result_assign(struct allocator *state, const struct type *type)
{
	struct classified class = classify(state->arch, type);

	hidden_argument_assign(state, type);
	return class.kind == CLASS_REGISTERS && !class.floats;
}

static const struct convention *convention_of(const struct arch *arch)
{
	static const struct convention usual = { result_assign, slot_assign };

	if (arch == &arch_armhf)
		return &convention_armhf;
	return arch == &arch_riscv64 ? &convention_riscv64 : &usual;
}

struct abi_slot *abi_slots(struct arena *arena, const struct arch *arch,
			   const struct function *function)
{
	struct abi_slot *slots = arena_alloc(arena, function->parameters.count * sizeof(*slots));
	const struct convention *convention = convention_of(arch);
	struct allocator state = { arch, function->may_move_floats };

	convention->result_assign(&state, function->returns);
	for (size_t i = 0; i < function->parameters.count; i++)
		slots[i] = convention->slot_assign(&state, function->parameters.items[i].type);
	return slots;
}

bool abi_returns_integers(const struct arch *arch, const struct type *type)
{
	return convention_of(arch)->result_assign(&(struct allocator){ arch }, type);
}
