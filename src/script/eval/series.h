/*
 * tseries(): a value for each of the latest intervals of the wall clock. An entry holds a ring of
 * them, in which interval number N has the slot N % length.
 */
#pragma once

#include "maps.h"

/* The intervals that are printed, by their numbers. All entries of a map share them. */
struct series_window {
	uint64_t first, last;
};

void series_store(struct script_map *map, struct entry *entry, uint64_t value, uint64_t wall_ns);
struct series_window series_window_find(const struct script_map *map);
/* Returns false if that interval has no value. */
bool series_value(const struct script_map *map, const struct entry *entry, uint64_t interval,
		  uint64_t *value);
