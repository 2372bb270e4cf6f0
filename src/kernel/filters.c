#include "ftctl/kernel/filters.h"
#include <assert.h>
#include <inttypes.h>

static const char *filters_join(struct arena *arena, const char *first, const char *sign,
				const char *second)
{
	if (!first || !second)
		return first ?: second;
	return arena_printf(arena, "(%s) %s (%s)", first, sign, second);
}

const char *filters_both(struct arena *arena, const char *first, const char *second)
{
	return filters_join(arena, first, "&&", second);
}

const char *filters_either(struct arena *arena, const char *first, const char *second)
{
	return filters_join(arena, first, "||", second);
}

const char *filters_any(struct arena *arena, const char *first, const char *second)
{
	return first && second ? filters_either(arena, first, second) : NULL;
}

const char *filter_without(struct arena *arena, const char *filter, const char *unwanted)
{
	if (!unwanted)
		return filter;
	return filters_both(arena, filter, arena_printf(arena, "!(%s)", unwanted));
}

uint64_t filter_number_max(struct filter_number field)
{
	return UINT64_MAX >> (64 - field.bits + field.is_signed);
}

/* The kernel cuts a constant to the field's size, so none may be too large for it. */
const char *filter_range(struct arena *arena, struct filter_number field, uint64_t from,
			 uint64_t to)
{
	const char *lower = NULL, *upper = NULL;

	assert(from <= filter_number_max(field));
	if (from || field.is_signed)
		lower = arena_printf(arena, "%s >= %" PRIu64, field.name, from);
	if (to <= filter_number_max(field))
		upper = arena_printf(arena, "%s < %" PRIu64, field.name, to);
	return filters_both(arena, lower, upper);
}

const char *filter_as_signed(struct arena *arena, const char *name, const char *sign,
			     int64_t constant)
{
	const char *plain = arena_printf(arena, "%s %s %" PRIu64, name, sign, (uint64_t)constant);
	bool wants_less = *sign == '<';
	const char *side =
		arena_printf(arena, "%s %s %" PRId64, name, wants_less ? ">" : "<=", INT64_MAX);

	/* The numbers of the other sign all pass, or all fail. */
	if (wants_less == (constant >= 0))
		return filters_either(arena, plain, side);
	return filters_both(arena, plain, side);
}
