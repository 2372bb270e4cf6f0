#include "maps.h"

#include "script/model/operators.h"

static void entries_free(void *data)
{
	auto_arena struct arena *arena = arena_new();
	struct script_map *map = data;
	pointer_list entries = dict_values(&map->entries, arena);

	vector_each(entry, &entries)
		free(((struct entry *)*entry)->bytes);
	dict_clear(&map->entries);
	map->value_bytes = 0;
	map->oldest = map->newest = NULL;
}

void maps_start(struct script *script)
{
	vector_each(map, &script->maps) {
		const struct value_type *value = &(*map)->value;

		(*map)->sorts_by_key =
			script_is_new(script) && (value->kind == KIND_POINTER || value->is_boolean);
		(*map)->entries.value_size = sizeof(struct entry);
		arena_defer(script->program.arena, entries_free, *map);
	}
}

struct datum entry_value(const struct script_map *map, const struct entry *entry)
{
	switch (map->value.kind) {
	case KIND_COUNT:
	case KIND_HIST:
	case KIND_LHIST:
	case KIND_TSERIES:
		return datum_number(entry->count);
	case KIND_AVG:
	case KIND_STATS:
		if (!entry->count)
			return datum_number(0);
		return datum_number(
			number_divide(entry->number, entry->count, map->value.is_signed));
	default:
		return (struct datum){ entry->number, entry->bytes, entry->length, entry->is_own };
	}
}

size_t map_size(const struct script_map *map)
{
	return map->entries.bytes + map->entries.bucket_count * sizeof(void *) + map->value_bytes;
}

/*
 * With hist(x, k), each power of two has 2^k buckets, and the first 2^k values one each. For k = 1
 * they start at 0, 1, 2, 3, 4, 6, 8, 12, 16 and so on.
 */
size_t bucket_count(const struct script_map *map)
{
	assert(map->has_buckets);
	if (map->value.kind == KIND_HIST)
		return 1 + ((size_t)(65 - map->step) << map->step);
	return 2 + (size_t)(((uint64_t)map->high - map->low - 1) / map->step + 1);
}

struct wide bucket_start(const struct script_map *map, size_t index)
{
	size_t power = (index - 1) >> (map->step & 7),
	       part = (index - 1) - (power << (map->step & 7));
	struct wide start;

	assert(index > 0);
	if (map->value.kind == KIND_LHIST && index + 1 >= bucket_count(map))
		return wide_of(map->high, true);
	if (map->value.kind == KIND_LHIST)
		return wide_of(map->low + (uint64_t)(index - 1) * map->step, true);
	if (!power)
		return wide_of(part, false);
	/* The bucket after the last starts at 2^64. */
	start = wide_of((UINT64_C(1) << map->step) + part, false);
	while (--power)
		start = wide_add(start, start);
	return start;
}

static size_t bucket_index(const struct script_map *map, uint64_t number)
{
	struct wide value = wide_of(number, map->value.is_signed);
	int power = number >> (map->step & 7) ? 64 - __builtin_clzll(number) - (int)map->step : 0;

	if (wide_compare(value, wide_of(map->low, true)) < 0)
		return 0;
	if (map->value.kind == KIND_LHIST && wide_compare(value, wide_of(map->high, true)) >= 0)
		return bucket_count(map) - 1;
	if (map->value.kind == KIND_LHIST)
		return 1 + (size_t)((number - map->low) / map->step);
	return 1 + (power ? ((size_t)(power - 1) << map->step) + (number >> (power - 1)) : number);
}

static void bytes_set(struct script_map *map, struct entry *entry, size_t length)
{
	map->value_bytes += length - entry->room;
	free(entry->bytes);
	entry->bytes = length ? memory_new(length) : NULL;
	entry->length = entry->room = length;
}

void *entry_table(struct script_map *map, struct entry *entry, size_t size)
{
	if (!entry->bytes)
		bytes_set(map, entry, size);
	assert(entry->bytes);
	return entry->bytes;
}

static void entry_unlink(struct script_map *map, struct entry *entry)
{
	if (!entry->older && map->oldest != entry)
		return;
	*(entry->older ? &entry->older->newer : &map->oldest) = entry->newer;
	*(entry->newer ? &entry->newer->older : &map->newest) = entry->older;
}

void entry_touch(struct script_map *map, struct entry *entry)
{
	if (!map->evicts)
		return;
	entry_unlink(map, entry);
	entry->older = map->newest;
	entry->newer = NULL;
	*(map->newest ? &map->newest->newer : &map->oldest) = entry;
	map->newest = entry;
}

static bool is_new_extreme(const struct script_map *map, const struct entry *entry, uint64_t number)
{
	enum operation beyond = map->value.kind == KIND_MIN ? OP_LESS : OP_GREATER;

	if (map->value.kind != KIND_MIN && map->value.kind != KIND_MAX)
		return false;
	return !entry->count || binary_apply(beyond, map->value.is_signed, number, entry->number);
}

void entry_store(struct script_map *map, struct entry *entry, struct datum value, uint64_t weight)
{
	enum kind kind = map->value.kind;

	if (kind_is_number(kind) || is_new_extreme(map, entry, value.number)) {
		entry->number = value.number;
	} else if (kind < KIND_COUNT) {
		bytes_set(map, entry, value.length);
		if (entry->bytes)
			memcpy(entry->bytes, value.bytes, value.length);
		entry->is_own = value.is_own;
	} else if (kind >= KIND_HIST) {
		uint64_t *counts = entry_table(map, entry, bucket_count(map) * sizeof(uint64_t));

		counts[bucket_index(map, value.number)] += weight;
	} else if (kind != KIND_MIN && kind != KIND_MAX) {
		entry->number += value.number * weight;
	}
	entry->count += weight;
}

size_t map_entry_remove(struct script_map *map, struct entry *entry)
{
	size_t size = map_size(map);

	bytes_set(map, entry, 0);
	entry_unlink(map, entry);
	dict_remove(&map->entries, entry);
	return size - map_size(map);
}

size_t map_clear(struct script_map *map)
{
	size_t size = map_size(map);

	entries_free(map);
	return size;
}

void map_zero(struct script_map *map)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list entries = dict_values(&map->entries, arena);

	vector_each(pointer, &entries) {
		struct entry *entry = *pointer;

		entry->number = entry->count = 0;
		if (entry->bytes && map->value.kind >= KIND_HIST)
			memset(entry->bytes, 0, entry->length);
		else
			entry->length = 0;
	}
}

static struct datum key_of(const struct entry *entry)
{
	return (struct datum){ 0, dict_key(entry).at, dict_key(entry).left };
}

static int entry_compare(const void *left, const void *right, void *context)
{
	const struct entry *a = *(void *const *)left, *b = *(void *const *)right;
	const struct script_map *map = context;
	int order = 0;

	if (!map->sorts_by_key &&
	    (map->value.kind >= KIND_COUNT || kind_is_number(map->value.kind)))
		order = datum_compare(&map->value, entry_value(map, a), entry_value(map, b));
	return order ?: datum_compare(&map->key, key_of(a), key_of(b));
}

pointer_list map_entries(const struct script_map *map, struct arena *arena)
{
	pointer_list entries = dict_values(&map->entries, arena);

	qsort_r(entries.items, entries.count, sizeof(void *), entry_compare, (void *)map);
	return entries;
}

void map_pairs_add(const struct script_map *map, const struct value_type *pair, struct buffer *out)
{
	auto_arena struct arena *arena = arena_new();
	auto_buffer struct buffer packed = { 0 };
	pointer_list entries = map_entries(map, arena);

	vector_each(entry, &entries) {
		struct datum key = key_of(*entry);

		packed.length = 0;
		if (key_is_single(&map->key))
			buffer_add(&packed, key.bytes, key.length);
		else
			datum_pack(&packed, &map->key, key);
		datum_pack(&packed, &pair->elements[1], entry_value(map, *entry));
		datum_pack(out, pair, (struct datum){ 0, packed.data, packed.length });
	}
}
