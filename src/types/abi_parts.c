/* Takes a value apart into its scalars, by which each calling convention chooses registers. */
#include "abi_private.h"

/* Damaged types can have no end. */
#define PART_LIMIT 1000
#define NESTING_LIMIT 16
/* No larger value travels in registers: four long doubles on arm64. */
#define REGISTERS_SIZE_MAX 64

uint64_t bytes_mask(uint64_t first, uint64_t count)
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
	parts->widest = MAX(parts->widest, unit);
	parts->scalars++;
	parts->has_bitfield |= part->bit_size > 0;
	parts->has_pointer |= type->kind == TYPE_POINTER;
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
		parts->has_union |= type->kind == TYPE_UNION;
		parts->has_empty |= !type_members(type)->count;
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

struct parts parts_of(const struct type *type)
{
	struct parts parts = { 0 };

	parts_add(&parts, &(struct member){ "", type }, 0);
	return parts;
}

bool parts_are_alike_floats(const struct type *type, const struct parts *parts)
{
	return !parts->has_integers && parts->float_size && !parts->floats_differ &&
	       type->size <= 4 * parts->float_size;
}
