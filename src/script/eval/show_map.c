/* Prints a map, to the letter as bpftrace 0.17 does. */
#include "show.h"

#include "ftctl/base/escape.h"
#include "script/model/operators.h"

#define BAR_WIDTH 52

struct map_view {
	const struct machine *machine;
	const struct script_map *map;
	struct buffer *out;
	uint64_t divisor;
};

static void key_show(const struct map_view *view, struct buffer *out, const struct entry *entry,
		     const char *separator)
{
	const struct value_type *key = &view->map->key;
	struct cursor packed = dict_key(entry);

	for (size_t i = 0; i < key->count; i++) {
		buffer_add_text(out, i ? separator : "");
		datum_show(view->machine, out, &key->elements[i],
			   datum_unpack(&packed, &key->elements[i]), AS_KEY);
	}
}

static void bound_show(struct buffer *out, __int128 bound, bool has_unit)
{
	size_t unit = 0;

	for (; has_unit && bound > 0 && bound % 1024 == 0; unit++)
		bound /= 1024;
	buffer_printf(out, "%s%" PRIu64 "%.*s", bound < 0 ? "-" : "",
		      (uint64_t)(bound < 0 ? -bound : bound), unit > 0, &" KMGTPE"[unit]);
}

static bool bucket_is_open(const struct script_map *map, size_t index)
{
	return map->value.kind == KIND_LHIST && index + 1 == bucket_count(map);
}

static void label_show(struct buffer *out, const struct script_map *map, size_t index)
{
	buffer_add_text(out, index ? "[" : "(...");
	if (index)
		bound_show(out, bucket_start(map, index), true);
	if (bucket_is_open(map, index)) {
		buffer_add_text(out, ", ...)");
	} else if (index && map->value.kind == KIND_HIST &&
		   bucket_start(map, index + 1) == bucket_start(map, index) + 1) {
		buffer_add_char(out, ']');
	} else {
		buffer_add_text(out, ", ");
		bound_show(out, bucket_start(map, index + 1), true);
		buffer_add_char(out, ')');
	}
}

static void json_bucket_show(struct buffer *out, const struct script_map *map, size_t index,
			     uint64_t count)
{
	buffer_add_char(out, '{');
	if (index) {
		buffer_add_text(out, "\"min\": ");
		bound_show(out, bucket_start(map, index), false);
		buffer_add_text(out, ", ");
	}
	if (!bucket_is_open(map, index)) {
		buffer_add_text(out, "\"max\": ");
		bound_show(out, bucket_start(map, index + 1) - 1, false);
		buffer_add_text(out, ", ");
	}
	buffer_printf(out, "\"count\": %" PRIu64 "}", count);
}

static void buckets_show(const struct map_view *view, const struct entry *entry)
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
		if (machine_prints_json(view->machine)) {
			buffer_add(view->out, ", ", i > first ? 2 : 0);
			json_bucket_show(view->out, view->map, i, counts[i] / view->divisor);
			continue;
		}
		label.length = 0;
		label_show(&label, view->map, i);
		buffer_printf(view->out, "%-16s%8" PRIu64 " |%-*.*s|\n", buffer_text(&label),
			      counts[i] / view->divisor, BAR_WIDTH,
			      (int)((__int128)counts[i] * BAR_WIDTH / most), bar);
	}
}

static void value_show(const struct map_view *view, const struct entry *entry)
{
	const struct value_type *type = &view->map->value;
	bool is_json = machine_prints_json(view->machine);
	struct datum value = entry_value(view->map, entry);
	struct buffer *out = view->out;

	value.number = number_divide(value.number, view->divisor, type->is_signed);
	if (type->kind >= KIND_HIST) {
		buffer_add_char(out, is_json ? '[' : '\n');
		buckets_show(view, entry);
		buffer_add(out, "]", is_json);
	} else if (type->kind == KIND_STATS) {
		buffer_add_text(out, is_json ? "{\"count\": " : "count ");
		buffer_add_unsigned(out, entry->count);
		buffer_add_text(out, is_json ? ", \"average\": " : ", average ");
		datum_show(view->machine, out, type, value, AS_VALUE);
		buffer_add_text(out, is_json ? ", \"total\": " : ", total ");
		datum_show(view->machine, out, type, datum_number(entry->number), AS_VALUE);
		buffer_add(out, "}", is_json);
	} else {
		datum_show(view->machine, out, type, value, is_json ? AS_JSON : AS_VALUE);
	}
}

static void json_print(const struct map_view *view, const pointer_list *entries)
{
	const struct script_map *map = view->map;
	auto_buffer struct buffer key = { 0 };
	struct buffer *out = view->out;
	const char *type = map->value.kind >= KIND_AVG ? "stats" : "map";

	if (map->value.kind >= KIND_HIST)
		type = "hist";
	buffer_printf(out, "{\"type\": \"%s\", \"data\": {\"%s\": %s", type, map->name,
		      map->key.count ? "{" : "");
	vector_each(entry, entries) {
		buffer_add(out, ", ", entry > entries->items ? 2 : 0);
		if (map->key.count) {
			key.length = 0;
			key_show(view, &key, *entry, ",");
			escape_json(out, buffer_text(&key), key.length);
			buffer_add_text(out, ": ");
		}
		value_show(view, *entry);
	}
	buffer_printf(out, "%s}%s}\n", map->key.count ? "}" : "",
		      view->machine->is_inexact ? ", \"inexact\": true" : "");
}

static void text_print(const struct map_view *view, const pointer_list *entries)
{
	const struct script_map *map = view->map;
	enum kind kind = map->value.kind;
	struct buffer *out = view->out;

	vector_each(entry, entries) {
		buffer_printf(out, "%s%s", map->name, map->key.count ? "[" : "");
		if (map->key.count)
			key_show(view, out, *entry, ", ");
		buffer_add_text(out, map->key.count ? "]: " : ": ");
		value_show(view, *entry);
		buffer_add_char(out, '\n');
	}
	if (view->machine->is_inexact && entries->count)
		buffer_printf(out, "%s is inexact: events were lost\n", map->name);
	buffer_add(out, "\n",
		   kind == KIND_AVG || kind == KIND_STATS || (!entries->count && kind < KIND_HIST));
}

/* A count with no key is 0 when it is empty. */
void map_print(const struct machine *machine, const struct script_map *map, uint64_t top,
	       uint64_t divisor)
{
	auto_arena struct arena *arena = arena_new();
	struct map_view view = { machine, map, &machine->printer->sink->buffer,
				 MIN(divisor ?: 1, INT64_MAX) };
	struct entry zero = { 0 };
	pointer_list entries = map_entries(map, arena);

	if (!entries.count && map->value.kind == KIND_COUNT && !map->key.count)
		vector_push(arena, &entries, &zero);
	if (top && top < entries.count)
		entries = (pointer_list){ entries.items + entries.count - top, top };
	if (!machine_prints_json(machine))
		text_print(&view, &entries);
	else if (entries.count)
		json_print(&view, &entries);
}
