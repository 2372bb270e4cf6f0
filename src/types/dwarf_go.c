/*
 * Go gives each scalar within a value a register, and so a piece, of its own. But it leaves the
 * padding between the pieces out, or miscounts it. For a struct { a int8; b int64 }:
 *
 *   DW_OP_reg3 DW_OP_piece 1  DW_OP_reg2 DW_OP_piece 8     b seems to start at byte 1
 *
 * So the pieces are matched with the scalars in order, and take the offsets of those.
 */
#include "dwarf_location.h"

/* More than any processor has registers for. */
#define SCALAR_LIMIT 64

struct scalars {
	member_list all;
	size_t visited;
	bool fits_no_registers;
};

static void scalars_add(struct arena *arena, struct scalars *scalars, const struct type *type,
			uint64_t bit_offset)
{
	if (++scalars->visited > SCALAR_LIMIT || (type->kind == TYPE_ARRAY && type->count > 1))
		scalars->fits_no_registers = true;
	else if (type->kind == TYPE_ARRAY && type->count)
		scalars_add(arena, scalars, type->target, bit_offset);
	else if (type_is_aggregate(type))
		vector_each(member, type_members(type))
			scalars_add(arena, scalars, member->type, bit_offset + member->bit_offset);
	else if (type->size)
		vector_push(arena, &scalars->all, (struct member){ "", type, bit_offset });
}

static bool offsets_take(const member_list *scalars, expression_list *parts)
{
	if (scalars->count != parts->count)
		return false;
	for (size_t i = 0; i < parts->count; i++)
		if (parts->items[i].size != scalars->items[i].type->size)
			return false;
	for (size_t i = 0; i < parts->count; i++)
		parts->items[i].offset = scalars->items[i].bit_offset / 8;
	return true;
}

void go_parts_align(struct arena *arena, const struct type *type, expression_list *parts)
{
	struct scalars scalars = { 0 };
	expression_list located = { 0 };
	uint64_t size = 0;

	if (parts->count == 1 && parts->items->size == type->size)
		return;
	scalars_add(arena, &scalars, type, 0);
	vector_each(scalar, &scalars.all)
		size += scalar->type->size;
	vector_each(part, parts)
		if (part->count)
			vector_push(arena, &located, *part);
	if (offsets_take(&scalars.all, &located))
		*parts = located;
	else if (size != type->size && !offsets_take(&scalars.all, parts))
		parts->count = 0;
}

bool go_needs_stack(struct arena *arena, const struct type *type, size_t registers)
{
	struct scalars scalars = { 0 };
	size_t integers = 0;

	scalars_add(arena, &scalars, type, 0);
	vector_each(scalar, &scalars.all)
		integers += scalar->type->kind != TYPE_FLOAT;
	return integers > registers ||
	       (scalars.fits_no_registers && scalars.visited <= SCALAR_LIMIT);
}
