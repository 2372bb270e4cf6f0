/* What a script's maps hold. */
#pragma once

#include "datum.h"
#include "ftctl/base/wide.h"
#include "script/model/model.h"

struct entry {
	uint64_t number; /* the value; or the sum, the least or the greatest */
	uint64_t count;
	void *bytes;	       /* of a value that is no number; or a histogram's counts */
	uint32_t length, room; /* zero() empties a value, and keeps its room */
	bool is_own;
	struct entry *older, *newer; /* by their last use, if the map evicts */
};

/* Has the arena free what the maps will hold. */
void maps_start(struct script *script);
/* The memory that it takes. */
size_t map_size(const struct script_map *map);
/* Assigns the value; or, if the map aggregates, adds `weight` samples of it. */
void entry_store(struct script_map *map, struct entry *entry, struct datum value, uint64_t weight);
/* The counts of a histogram, or the intervals of a series. At first they are zeros. */
void *entry_table(struct script_map *map, struct entry *entry, size_t size);
/* Makes it the last that the map would evict. */
void entry_touch(struct script_map *map, struct entry *entry);
/* These two return the memory that they free. */
size_t map_entry_remove(struct script_map *map, struct entry *entry);
size_t map_clear(struct script_map *map);
void map_zero(struct script_map *map);
/* What reading the entry gives. For a histogram, the number is its count. */
struct datum entry_value(const struct script_map *map, const struct entry *entry);
/* Every entry as a packed tuple of that type: its key, and its value. */
void map_pairs_add(const struct script_map *map, const struct value_type *pair, struct buffer *out);
/* In the order of printing: by value, and then by key. */
pointer_list map_entries(const struct script_map *map, struct arena *arena);

/* The first bucket is for what is below the range, and lhist()'s last for what is above. */
size_t bucket_count(const struct script_map *map);
/* The least value of any bucket but the first. For `bucket_count` it is where the last one ends. */
struct wide bucket_start(const struct script_map *map, size_t index);
