#include "series.h"

#include "script/model/operators.h"

struct slot {
	uint64_t interval, value, count;
};

void series_store(struct script_map *map, struct entry *entry, uint64_t value, uint64_t wall_ns)
{
	struct slot *ring = entry_table(map, entry, map->high * sizeof(*ring));
	uint64_t interval = wall_ns / map->step;
	struct slot *slot = &ring[interval % map->high];
	enum kind kind = map->series_kind;

	if (slot->interval != interval)
		*slot = (struct slot){ interval };
	if (kind == KIND_SUM || kind == KIND_AVG)
		slot->value += value;
	else if (!kind || !slot->count ||
		 binary_apply(kind == KIND_MIN ? OP_LESS : OP_GREATER, map->value.is_signed, value,
			      slot->value))
		slot->value = value;
	slot->count++;
}

/* The least and the greatest interval with a value, of those from `from` on. */
static struct series_window range_find(const pointer_list *entries, uint64_t from)
{
	struct series_window range = { UINT64_MAX, 0 };

	vector_each(pointer, entries) {
		const struct entry *entry = *pointer;
		const struct slot *ring = entry->bytes;

		for (size_t i = 0; i < entry->length / sizeof(*ring); i++) {
			if (!ring[i].count || ring[i].interval < from)
				continue;
			range.first = MIN(range.first, ring[i].interval);
			range.last = MAX(range.last, ring[i].interval);
		}
	}
	return range;
}

struct series_window series_window_find(const struct script_map *map)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list entries = dict_values(&map->entries, arena);
	uint64_t last = range_find(&entries, 0).last;

	return range_find(&entries, last - MIN(last, (uint64_t)map->high - 1));
}

bool series_value(const struct script_map *map, const struct entry *entry, uint64_t interval,
		  uint64_t *value)
{
	const struct slot *slot = (const struct slot *)entry->bytes + interval % map->high;

	if (!slot->count || slot->interval != interval)
		return false;
	*value = slot->value;
	if (map->series_kind == KIND_AVG)
		*value = number_divide(slot->value, slot->count, map->value.is_signed);
	return true;
}
