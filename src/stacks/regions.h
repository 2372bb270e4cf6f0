/* What is where in an address space. A zeroed one is empty. */
#pragma once

#include "ftctl/base/memory.h"

struct region {
	uint64_t start, end;
	uint64_t offset; /* of its start, within what it holds */
	void *holds;
};

struct regions {
	struct region *items; /* in order, on the heap */
	size_t count, capacity;
};

/* NULL if none has the address. It is valid until the next change. */
const struct region *region_find(const struct regions *regions, uint64_t address);
/* The new region replaces what was in its place. */
void region_add(struct regions *regions, struct region region);
struct regions regions_copy(const struct regions *regions);
void regions_clear(struct regions *regions);
