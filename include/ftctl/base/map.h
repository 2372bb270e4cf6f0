/*
 * A hash map in an arena, keyed either by text or by number. A zeroed map is empty.
 * Text keys are not copied.
 */
#pragma once

#include "ftctl/base/arena.h"

struct map_slot {
	uint64_t hash;
	const char *text;
	void *value;
};

struct map {
	struct map_slot *slots;
	size_t count;
	size_t capacity;
};

/* Lookups return NULL for a missing key, so a value may not be NULL. */
void *map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, const void *value);
/* For a map that is a set, whose values are its keys. Returns whether the key is new. */
bool map_add(struct arena *arena, struct map *map, const char *key);
void *map_get_number(const struct map *map, uint64_t key);
void map_put_number(struct arena *arena, struct map *map, uint64_t key, const void *value);
