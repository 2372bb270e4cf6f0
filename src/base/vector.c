#include "ftctl/base/vector.h"

void *vector_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
	void *grown;

	if (count < *capacity)
		return items;
	*capacity = count ? count * 2 : 4;
	grown = arena_alloc(arena, *capacity * size);
	return count ? memcpy(grown, items, count * size) : grown;
}

void vector_sort_items(void *items, size_t count, size_t size,
		       int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}
