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
 * After a parameter whose passing is not certain, such as a C++ class, no other gets a register.
 */
#include "ftctl/types/abi.h"

#define FLOAT_REGISTER_COUNT 8
/* Of a value that fits two registers. Damaged types can have no end. */
#define PART_LIMIT 1000

static const char in_float_register[] = "tracefs cannot read floating-point registers";
static const char uncertain[] = "its register depends on how a struct is passed by value";

static bool parts_are_integers(const struct type *type, int depth, size_t *visited)
{
	if (!type || type->kind == TYPE_FLOAT || type->is_class || depth > 16 ||
	    ++*visited > PART_LIMIT)
		return false;
	if (type->kind == TYPE_ARRAY)
		return parts_are_integers(type->target, depth + 1, visited);
	vector_each(member, type_members(type)) {
		/* A packed struct goes on the stack. */
		bool aligned = member->bit_size || !member->type->size || member->type->target ||
			       type_is_aggregate(member->type) ||
			       (member->bit_offset % 8 == 0 &&
				member->bit_offset / 8 % member->type->size == 0);

		if (!aligned || !parts_are_integers(member->type, depth + 1, visited))
			return false;
	}
	return true;
}

static bool holds_integers_only(const struct type *type)
{
	return parts_are_integers(type, 0, &(size_t){ 0 });
}

struct allocator {
	const struct arch *arch;
	unsigned int integers, floats;
	bool registers_unknown, stack_unknown;
};

/* Only a struct that holds nothing but floats can be large and yet travel in registers. */
static bool is_passed_by_address(const struct arch *arch, const struct type *type)
{
	if (arch->large_structs_on_stack || type->size <= 16 || !type_is_aggregate(type) ||
	    type->is_class)
		return false;
	vector_each(member, type_members(type)) {
		const struct type *part =
			member->type->kind == TYPE_ARRAY ? member->type->target : member->type;

		if (part && member->type->size &&
		    (part->kind == TYPE_INTEGER || part->kind == TYPE_POINTER))
			return true;
	}
	return false;
}

static struct abi_slot slot_assign(struct allocator *state, const struct type *type)
{
	size_t registers = state->arch->arguments.count;
	unsigned int first = state->integers + 1;

	if (is_passed_by_address(state->arch, type)) {
		struct abi_slot slot =
			slot_assign(state, &(struct type){ .kind = TYPE_POINTER, .size = 8 });

		slot.is_indirect = true;
		return slot;
	}
	if (type->kind == TYPE_FLOAT) {
		if (type->size > 8 || ++state->floats > FLOAT_REGISTER_COUNT)
			state->stack_unknown = true;
		return (struct abi_slot){ 0, in_float_register };
	}
	if (type->size > 16 && !type->is_class && state->arch->large_structs_on_stack) {
		state->stack_unknown = true;
		return (struct abi_slot){ 0, "it is a large struct that is passed by value" };
	}
	if (type->size > 16 || !holds_integers_only(type) ||
	    (type->size > 8 && (first + 1 > registers || type->kind == TYPE_INTEGER)))
		state->registers_unknown = true;
	if (state->registers_unknown || (first > registers && state->stack_unknown))
		return (struct abi_slot){ 0, uncertain };
	if (!type->size)
		return (struct abi_slot){ 0, "it is empty" };
	state->integers += (type->size + 7) / 8;
	return (struct abi_slot){ first, NULL };
}

struct abi_slot *abi_slots(struct arena *arena, const struct arch *arch,
			   const struct function *function)
{
	struct abi_slot *slots = arena_alloc(arena, function->parameters.count * sizeof(*slots));
	const struct type *result = function->returns;
	struct allocator state = { .arch = arch };

	if (type_is_aggregate(result) && arch->large_structs_on_stack) {
		state.integers = result->size > 16 ? 1 : 0;
		state.registers_unknown = result->size <= 16 && result->is_class;
	}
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

struct place abi_return_value(const struct type *type)
{
	if (type && type->kind == TYPE_VOID)
		return place_unavailable(NULL, "the function returns nothing");
	if (type && type->kind == TYPE_FLOAT)
		return place_unavailable(type, in_float_register);
	if (type && (type->size > 16 || !holds_integers_only(type)))
		return place_unavailable(type, "it is a struct that is not returned in a register");
	return (struct place){ .fetch = fetch_direct("$retval"), .type = type };
}
