#include "maps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "script/model/operators.h"
#include "script/model/value_type.h"

static void entries_free(struct script_map *map)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list entries = dict_values(&map->entries, arena);

	vector_each(entry, &entries)
		free(((struct entry *)*entry)->bytes);
	dict_clear(&map->entries);
	map->value_bytes = 0;
}

static void map_release(void *map)
{
	entries_free(map);
}

void maps_start(struct script *script)
{
	vector_each(map, &script->maps) {
		(*map)->entries.value_size = sizeof(struct entry);
		arena_defer(script->program.arena, map_release, *map);
	}
}

static void key_make(struct machine *machine, const struct node *node, struct buffer *key)
{
	vector_each(child, &node->children) {
		struct datum datum = node_run(machine, *child);

		if (node->children.count == 1 && (*child)->type.kind == KIND_TUPLE)
			buffer_add(key, datum.bytes ?: "", datum.length);
		else
			datum_pack(key, &(*child)->type, datum);
		if (!machine_affords(machine, node, key->length))
			return;
	}
}

struct entry *map_entry_find(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer key = { 0 };

	key_make(machine, node, &key);
	return dict_find(&node->map->entries, key.data, key.length);
}

struct datum entry_value(const struct script_map *map, const struct entry *entry)
{
	switch (map->value.kind) {
	case KIND_COUNT:
	case KIND_HIST:
	case KIND_LHIST:
		return datum_number(entry->count);
	case KIND_AVG:
	case KIND_STATS:
		if (map->value.is_signed)
			return datum_number(entry->count ? (uint64_t)((int64_t)entry->number /
								      (int64_t)entry->count)
							 : 0);
		return datum_number(entry->count ? entry->number / entry->count : 0);
	default:
		return (struct datum){ entry->number, entry->bytes, entry->length, entry->is_own };
	}
}

struct datum map_read_run(struct machine *machine, const struct node *node)
{
	const struct entry *entry = map_entry_find(machine, node);
	struct datum value = entry ? entry_value(node->map, entry) : datum_number(0), copy;

	if (!value.length)
		return value;
	copy = datum_keep(machine, value.bytes, value.length);
	copy.is_own = value.is_own;
	return copy;
}

static size_t map_size(const struct script_map *map)
{
	return map->entries.bytes + map->entries.bucket_count * sizeof(void *) + map->value_bytes;
}

/* With hist(x, k), each power of two has 2^k buckets, and the first 2^k values one each. */
size_t bucket_count(const struct script_map *map)
{
	if (map->value.kind == KIND_HIST)
		return 1 + ((size_t)(65 - map->step) << map->step);
	return 2 + (size_t)(((__int128)map->high - map->low + map->step - 1) / map->step);
}

__int128 bucket_start(const struct script_map *map, size_t index)
{
	size_t power = (index - 1) >> (map->step & 7),
	       part = (index - 1) - (power << (map->step & 7));

	if (map->value.kind == KIND_LHIST)
		return MIN(map->low + (__int128)(index - 1) * map->step, map->high);
	return power ? (((__int128)1 << map->step) + part) << (power - 1) : (__int128)part;
}

static size_t bucket_index(const struct script_map *map, uint64_t number)
{
	__int128 value = map->value.is_signed ? (__int128)(int64_t)number : number;
	int power = number >> (map->step & 7) ? 64 - __builtin_clzll(number) - (int)map->step : 0;

	if (map->value.kind == KIND_LHIST)
		return value < map->low	    ? 0
		       : value >= map->high ? bucket_count(map) - 1
					    : 1 + (size_t)((value - map->low) / map->step);
	if (value < 0)
		return 0;
	return 1 + (power ? ((size_t)(power - 1) << map->step) + (number >> (power - 1)) : number);
}

static void bytes_set(struct script_map *map, struct entry *entry, size_t length)
{
	map->value_bytes += length - entry->room;
	free(entry->bytes);
	entry->bytes = length ? memory_new(length) : NULL;
	entry->length = entry->room = length;
}

static void entry_sum(struct script_map *map, struct entry *entry, uint64_t number, uint64_t weight)
{
	enum kind kind = map->value.kind;

	if (kind >= KIND_HIST && !entry->bytes)
		bytes_set(map, entry, bucket_count(map) * sizeof(uint64_t));
	if (kind >= KIND_HIST && entry->bytes)
		((uint64_t *)entry->bytes)[bucket_index(map, number)] += weight;
	else if (kind != KIND_MIN && kind != KIND_MAX)
		entry->number += number * weight;
	else if (!entry->count || infix_apply(kind == KIND_MIN ? OP_LESS : OP_GREATER,
					      map->value.is_signed, number, entry->number))
		entry->number = number;
	entry->count += weight;
}

struct datum map_assign_run(struct machine *machine, const struct node *assignment)
{
	const struct node *target = child_of(assignment, 0);
	struct datum value = node_run(machine, child_of(assignment, 1)), old = { 0 };
	uint64_t limit = machine->script->config.max_map_keys;
	struct script_map *map = target->map;
	auto_buffer struct buffer key = { 0 };
	struct entry *entry;
	size_t size;

	key_make(machine, target, &key);
	size = map_size(map);
	entry = limit && map->entries.count >= limit
			? dict_find(&map->entries, key.data, key.length)
			: dict_add(&map->entries, key.data, key.length);
	machine->refused_keys += !entry;
	machine->is_inexact |= !entry;
	if (!entry)
		return value;
	old.number = entry->number;
	if (map->value.kind >= KIND_COUNT) {
		entry_sum(map, entry, value.number, machine->weight);
	} else if (kind_is_number(map->value.kind)) {
		value.number = entry->number =
			assignment->op ? operator_run(machine, assignment, old.number,
						      value.number * machine->weight)
				       : value.number;
	} else {
		bytes_set(map, entry, value.length);
		memcpy(entry->bytes ?: &old, value.bytes ?: "", value.length);
		entry->is_own = value.is_own;
	}
	machine->map_bytes += map_size(map) - size;
	if (machine->map_bytes > MEMORY_LIMIT)
		machine_fail(machine, target,
			     error_hint(error_new("the maps take over %" PRIu64
						  " MiB, with %zu keys in this one",
						  MEMORY_LIMIT >> 20, map->entries.count),
					"delete the keys that are done with, or use fewer"));
	return assignment->yields ? old : value;
}

void map_entry_remove(struct machine *machine, struct script_map *map, struct entry *entry)
{
	size_t size = map_size(map);

	bytes_set(map, entry, 0);
	dict_remove(&map->entries, entry);
	machine->map_bytes -= size - map_size(map);
}

void map_clear(struct machine *machine, struct script_map *map)
{
	machine->map_bytes -= map_size(map);
	entries_free(map);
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

static int datum_compare(const struct value_type *type, struct datum a, struct datum b)
{
	struct cursor left = datum_bytes(a), right = datum_bytes(b);
	int order = 0;

	if (type->kind >= KIND_COUNT || kind_is_number(type->kind))
		return (int)infix_apply(OP_GREATER, type->is_signed, a.number, b.number) -
		       (int)infix_apply(OP_LESS, type->is_signed, a.number, b.number);
	if (type->kind != KIND_TUPLE)
		return memcmp(left.at, right.at, MIN(left.left, right.left))
			       ?: (left.left > right.left) - (left.left < right.left);
	for (const struct value_type *element = type->elements;
	     !order && element < type->elements + type->count; element++)
		order = datum_compare(element, datum_unpack(&left, element),
				      datum_unpack(&right, element));
	return order;
}

static struct datum key_of(const struct entry *entry)
{
	return (struct datum){ 0, dict_key(entry).at, dict_key(entry).left };
}

static int entry_compare(const void *left, const void *right, void *context)
{
	const struct entry *a = *(void *const *)left, *b = *(void *const *)right;
	const struct script_map *map = context;
	bool by_value = map->value.kind >= KIND_COUNT || kind_is_number(map->value.kind);

	return (by_value ? datum_compare(&map->value, entry_value(map, a), entry_value(map, b)) : 0)
		       ?: datum_compare(&map->key, key_of(a), key_of(b));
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
		if (map->key.count == 1)
			buffer_add(&packed, key.bytes, key.length);
		else
			datum_pack(&packed, &map->key, key);
		datum_pack(&packed, &pair->elements[1], entry_value(map, *entry));
		datum_pack(out, pair, (struct datum){ 0, packed.data, packed.length });
	}
}
