/* Prints a map. */
#include <inttypes.h>
#include <sys/param.h>

#include "ftctl/base/escape.h"
#include "maps.h"
#include "show.h"

#define BAR_WIDTH 52

struct showing {
	const struct machine *machine;
	const struct script_map *map;
	struct buffer *out;
	uint64_t divisor;
};

static void key_show(const struct showing *showing, struct buffer *out, const struct entry *entry,
		     const char *separator)
{
	const struct value_type *key = &showing->map->key;
	struct cursor packed = dict_key(entry);

	for (size_t i = 0; i < key->count; i++) {
		buffer_add_text(out, i ? separator : "");
		datum_show(showing->machine, out, &key->elements[i],
			   datum_unpack(&packed, &key->elements[i]), true);
	}
}

static void edge_show(struct buffer *out, __int128 edge, bool has_unit)
{
	size_t unit = 0;

	for (; has_unit && edge > 0 && edge % 1024 == 0; unit++)
		edge /= 1024;
	buffer_printf(out, "%s%" PRIu64 "%.*s", edge < 0 ? "-" : "",
		      (uint64_t)(edge < 0 ? -edge : edge), unit > 0, &" KMGTPE"[unit]);
}

static bool bucket_is_open(const struct script_map *map, size_t index)
{
	return map->value.kind == KIND_LHIST && index + 1 == bucket_count(map);
}

static void label_show(struct buffer *out, const struct script_map *map, size_t index)
{
	bool is_single = index && map->value.kind == KIND_HIST &&
			 bucket_start(map, index + 1) == bucket_start(map, index) + 1;

	buffer_add_text(out, index ? "[" : "(...");
	if (index)
		edge_show(out, bucket_start(map, index), true);
	buffer_add_text(out, is_single ? "]" : bucket_is_open(map, index) ? ", ...)" : ", ");
	if (is_single || bucket_is_open(map, index))
		return;
	edge_show(out, bucket_start(map, index + 1), true);
	buffer_add_char(out, ')');
}

static void json_bucket_show(struct buffer *out, const struct script_map *map, size_t index,
			     uint64_t count)
{
	buffer_add_char(out, '{');
	if (index) {
		buffer_add_text(out, "\"min\": ");
		edge_show(out, bucket_start(map, index), false);
		buffer_add_text(out, ", ");
	}
	if (!bucket_is_open(map, index)) {
		buffer_add_text(out, "\"max\": ");
		edge_show(out, bucket_start(map, index + 1) - 1, false);
		buffer_add_text(out, ", ");
	}
	buffer_printf(out, "\"count\": %" PRIu64 "}", count);
}

static void buckets_show(const struct showing *showing, const struct entry *entry)
{
	static const char bar[] = "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@";
	const uint64_t *counts = entry->bytes;
	size_t first = 0, end = entry->length / sizeof(*counts);
	auto_buffer struct buffer label = { 0 };
	uint64_t most = 1;

	while (end && !counts[end - 1])
		end--;
	while (first < end && !counts[first])
		first++;
	for (size_t i = first; i < end; i++)
		most = MAX(most, counts[i]);
	for (size_t i = first; i < end; i++) {
		if (machine_prints_json(showing->machine)) {
			buffer_add(showing->out, ", ", i > first ? 2 : 0);
			json_bucket_show(showing->out, showing->map, i,
					 counts[i] / showing->divisor);
			continue;
		}
		label.length = 0;
		label_show(&label, showing->map, i);
		buffer_printf(showing->out, "%-16s%8" PRIu64 " |%-*.*s|\n", buffer_text(&label),
			      counts[i] / showing->divisor, BAR_WIDTH,
			      (int)((__int128)counts[i] * BAR_WIDTH / most), bar);
	}
}

static void value_show(const struct showing *showing, const struct entry *entry)
{
	const struct value_type *type = &showing->map->value;
	bool is_json = machine_prints_json(showing->machine);
	struct datum value = entry_value(showing->map, entry);
	struct buffer *out = showing->out;

	value.number = type->is_signed
			       ? (uint64_t)((int64_t)value.number / (int64_t)showing->divisor)
			       : value.number / showing->divisor;
	if (type->kind >= KIND_HIST) {
		buffer_add_char(out, is_json ? '[' : '\n');
		buckets_show(showing, entry);
		buffer_add(out, "]", is_json);
	} else if (type->kind == KIND_STATS) {
		buffer_printf(out,
			      is_json ? "{\"count\": %" PRIu64 ", \"average\": "
				      : "count %" PRIu64 ", average ",
			      entry->count);
		datum_show(showing->machine, out, type, value, false);
		buffer_add_text(out, is_json ? ", \"total\": " : ", total ");
		datum_show(showing->machine, out, type, datum_number(entry->number), false);
		buffer_add(out, "}", is_json);
	} else if (is_json) {
		datum_json_show(showing->machine, out, type, value);
	} else {
		datum_show(showing->machine, out, type, value, false);
	}
}

static void json_print(const struct showing *showing, const pointer_list *entries)
{
	const struct script_map *map = showing->map;
	auto_buffer struct buffer key = { 0 };
	struct buffer *out = showing->out;

	buffer_printf(out, "{\"type\": \"%s\", \"data\": {\"%s\": %s",
		      map->value.kind >= KIND_HIST  ? "hist"
		      : map->value.kind >= KIND_AVG ? "stats"
						    : "map",
		      map->name, map->key.count ? "{" : "");
	vector_each(entry, entries) {
		buffer_add(out, ", ", entry > entries->items ? 2 : 0);
		if (map->key.count) {
			key.length = 0;
			key_show(showing, &key, *entry, ",");
			escape_json(out, buffer_text(&key), key.length);
			buffer_add_text(out, ": ");
		}
		value_show(showing, *entry);
	}
	buffer_printf(out, "%s}%s}\n", map->key.count ? "}" : "",
		      showing->machine->is_inexact ? ", \"inexact\": true" : "");
}

static void text_print(const struct showing *showing, const pointer_list *entries)
{
	const struct script_map *map = showing->map;
	enum kind kind = map->value.kind;
	struct buffer *out = showing->out;

	vector_each(entry, entries) {
		buffer_printf(out, "%s%s", map->name, map->key.count ? "[" : "");
		key_show(showing, out, *entry, ", ");
		buffer_add_text(out, map->key.count ? "]: " : ": ");
		value_show(showing, *entry);
		buffer_add_char(out, '\n');
	}
	if (showing->machine->is_inexact && entries->count)
		buffer_printf(out, "%s is inexact: events were lost\n", map->name);
	buffer_add(out, "\n",
		   kind == KIND_AVG || kind == KIND_STATS || (!entries->count && kind < KIND_HIST));
}

/* A count with no key is 0 when it is empty. */
void map_print(const struct machine *machine, const struct script_map *map, uint64_t top,
	       uint64_t divisor)
{
	auto_arena struct arena *arena = arena_new();
	struct showing showing = { machine, map, &machine->printer->sink->buffer,
				   MIN(divisor ?: 1, INT64_MAX) };
	struct dict *none =
		arena_copy(arena, &(struct dict){ sizeof(struct entry) }, sizeof(*none));
	pointer_list entries = map_entries(map, arena);

	dict_defer(arena, none);
	if (!entries.count && map->value.kind == KIND_COUNT && !map->key.count)
		vector_push(arena, &entries, dict_add(none, NULL, 0));
	if (top && top < entries.count)
		entries = (pointer_list){ entries.items + entries.count - top, top };
	if (!machine_prints_json(machine))
		text_print(&showing, &entries);
	else if (entries.count)
		json_print(&showing, &entries);
}
