#include "ftctl/kernel/filters.h"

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
