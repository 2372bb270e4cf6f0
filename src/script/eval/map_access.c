/* Reads and assigns the entries of maps. */
#include "machine.h"

#include "series.h"

static void key_make(struct machine *machine, const struct node *node, struct buffer *key)
{
	vector_each(child, &node->children) {
		struct datum datum = node_run(machine, *child);

		if (node->children.count == 1 && (*child)->type.kind == KIND_TUPLE)
			buffer_add(key, datum.bytes ?: "", datum.length);
		else
			datum_pack(key, &(*child)->type, datum);
		if (!machine_allows_size(machine, node, key->length))
			return;
	}
}

struct entry *map_entry_find(struct machine *machine, const struct node *node)
{
	auto_buffer struct buffer key = { 0 };
	struct entry *entry;

	key_make(machine, node, &key);
	entry = dict_find(&node->map->entries, key.data, key.length);
	if (entry)
		entry_touch(node->map, entry);
	return entry;
}

/* The script may change the entry while it holds the value, so that is a copy. */
struct datum entry_read(struct machine *machine, const struct script_map *map,
			const struct entry *entry)
{
	struct datum value = entry ? entry_value(map, entry) : datum_number(0), copy;

	if (entry && map->value.kind == KIND_STATS)
		return datum_keep(machine,
				  (uint64_t[]){ entry->count, value.number, entry->number },
				  3 * sizeof(uint64_t));
	if (!value.length)
		return value;
	copy = datum_keep(machine, value.bytes, value.length);
	copy.is_own = value.is_own;
	return copy;
}

struct datum map_read_run(struct machine *machine, const struct node *node)
{
	const struct entry *entry = map_entry_find(machine, node);

	if (!entry)
		missing_key_warn(machine, node);
	return entry_read(machine, node->map, entry);
}

/* Returns false if the map is full, and stays so. */
static bool room_make(struct machine *machine, const struct node *target, const struct buffer *key)
{
	struct script_map *map = target->map;
	uint64_t limit = map->capacity ?: machine->script->config.max_map_keys;

	if (!limit || map->entries.count < limit ||
	    dict_find(&map->entries, key->data, key->length))
		return true;
	if (map->evicts) {
		machine->map_bytes -= map_entry_remove(map, map->oldest);
		machine->evicted_keys++;
		return true;
	}
	machine->refused_keys++;
	problem_print(machine, target, "helper_error", strerror(E2BIG),
		      ", \"helper\": \"map_update_elem\", \"retcode\": -7");
	machine->is_inexact |= !script_is_new(machine->script);
	return false;
}

struct datum map_assign_run(struct machine *machine, const struct node *node, struct datum value)
{
	const struct node *target = child_of(node, 0);
	struct script_map *map = target->map;
	auto_buffer struct buffer key = { 0 };
	struct entry *entry;
	struct datum old;
	size_t size;

	key_make(machine, target, &key);
	if (!room_make(machine, target, &key))
		return value;
	size = map_size(map);
	entry = dict_add(&map->entries, key.data, key.length);
	old = datum_number(entry->number);
	if (node->op)
		value.number =
			operator_run(machine, node, old.number, value.number * machine->weight);
	entry_touch(map, entry);
	if (map->value.kind == KIND_TSERIES)
		series_store(map, entry, value.number,
			     machine->ts + (uint64_t)machine->wall_offset_ns);
	else
		entry_store(map, entry, value, machine->weight);
	machine->map_bytes += map_size(map) - size;
	if (machine->map_bytes > MEMORY_LIMIT)
		machine_fail(machine, target,
			     error_hint(error_new("the maps take over %" PRIu64
						  " MiB, with %zu keys in this one",
						  MEMORY_LIMIT >> 20, map->entries.count),
					"delete the keys that are done with, or use fewer"));
	return node->yields ? old : value;
}
