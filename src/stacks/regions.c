#include "regions.h"

#include "ftctl/base/vector.h"

/* The first region that ends after the address. */
static size_t index_find(const struct regions *regions, uint64_t address)
{
	return bisect(i, regions->count, regions->items[i].end <= address);
}

const struct region *region_find(const struct regions *regions, uint64_t address)
{
	size_t index = index_find(regions, address);

	if (index == regions->count || address < regions->items[index].start)
		return NULL;
	return &regions->items[index];
}

void region_add(struct regions *regions, struct region region)
{
	size_t first = index_find(regions, region.start), end = first, count = 0;
	struct region parts[3]; /* with what is left of the old ones on each side */

	if (region.start >= region.end)
		return;
	if (regions->count + ARRAY_COUNT(parts) > regions->capacity) {
		regions->capacity = 2 * regions->count + ARRAY_COUNT(parts);
		regions->items = memory_resize(regions->items, regions->capacity * sizeof(region));
	}
	while (end < regions->count && regions->items[end].start < region.end)
		end++;
	if (first < end && regions->items[first].start < region.start) {
		parts[count] = regions->items[first];
		parts[count++].end = region.start;
	}
	parts[count++] = region;
	if (first < end && regions->items[end - 1].end > region.end) {
		parts[count] = regions->items[end - 1];
		parts[count].offset += region.end - parts[count].start;
		parts[count++].start = region.end;
	}
	memmove(regions->items + first + count, regions->items + end,
		(regions->count - end) * sizeof(region));
	memcpy(regions->items + first, parts, count * sizeof(region));
	regions->count += count - (end - first);
}

struct regions regions_copy(const struct regions *regions)
{
	struct regions copy = { 0 };

	for (size_t i = 0; i < regions->count; i++)
		region_add(&copy, regions->items[i]);
	return copy;
}

void regions_clear(struct regions *regions)
{
	free(regions->items);
	*regions = (struct regions){ 0 };
}
