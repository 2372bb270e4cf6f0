/* Prints a map, to the letter as the dialect's bpftrace does. */
#include "show.h"

#include "ftctl/base/escape.h"
#include "script/model/operators.h"
#include "script/model/summing.h"

static bool maps_are_inexact(const struct machine *machine)
{
	return machine->is_inexact ||
	       vector_any(table, &machine->script->tables, table_lost(*table).most > 0);
}

static void key_show(const struct map_view *view, struct buffer *out, const struct entry *entry,
		     enum show_style notation)
{
	const struct value_type *key = &view->map->key;
	struct cursor packed = dict_key(entry);

	if (key->order || key->is_array || (key->names && script_is_new(view->machine->script))) {
		datum_show(view->machine, out, key, (struct datum){ 0, packed.at, packed.left },
			   notation);
		return;
	}
	for (size_t i = 0; i < key->count; i++) {
		if (i)
			buffer_add_text(out, notation == AS_KEY ? ", " : ",");
		datum_show(view->machine, out, &key->elements[i],
			   datum_unpack(&packed, &key->elements[i]), notation);
	}
}

static void stats_show(const struct map_view *view, const struct entry *entry, uint64_t average)
{
	static const char *const forms[][4] = {
		{ "count ", ", average ", ", total ", "" },
		{ "{ .count = ", ", .average = ", ", .total = ", " }" },
		{ "{\"count\": ", ", \"average\": ", ", \"total\": ", "}" },
	};
	bool is_json = machine_prints_json(view->machine);
	const char *const *form = forms[is_json ? 2 : script_is_new(view->machine->script)];
	const uint64_t numbers[] = { entry->count, average, entry->number };

	for (size_t i = 0; i < ARRAY_COUNT(numbers); i++) {
		buffer_add_text(view->out, form[i]);
		datum_show(view->machine, view->out, &view->map->value, datum_number(numbers[i]),
			   is_json ? AS_JSON : AS_VALUE);
	}
	buffer_add_text(view->out, form[3]);
}

static void value_show(const struct map_view *view, const struct entry *entry)
{
	const struct value_type *type = &view->map->value;
	bool is_json = machine_prints_json(view->machine);
	struct datum value = entry_value(view->map, entry);

	value.number = number_divide(value.number, view->divisor, type->is_signed);
	if (type->kind == KIND_TSERIES)
		series_show(view, entry);
	else if (type->kind >= KIND_HIST)
		histogram_show(view, entry);
	else if (type->kind == KIND_STATS)
		stats_show(view, entry, value.number);
	else
		datum_show(view->machine, view->out, type, value, is_json ? AS_JSON : AS_VALUE);
}

static void json_print(const struct map_view *view, const pointer_list *entries)
{
	const struct script_map *map = view->map;
	auto_buffer struct buffer key = { 0 };
	struct buffer *out = view->out;
	const char *type = map->value.kind >= KIND_AVG ? "stats" : "map";
	bool has_keys = map->key.count || !entries->count;

	if (map->value.kind >= KIND_HIST)
		type = map->value.kind == KIND_TSERIES ? "tseries" : "hist";
	buffer_printf(out, "{\"type\": \"%s\", \"data\": {\"%s\": %s", type, map->name,
		      has_keys ? "{" : "");
	vector_each(entry, entries) {
		buffer_add(out, ", ", entry > entries->items ? 2 : 0);
		if (map->key.count) {
			key.length = 0;
			key_show(view, &key, *entry, AS_JSON_KEY);
			escape_json(out, buffer_text(&key), key.length);
			buffer_add_text(out, ": ");
		}
		value_show(view, *entry);
	}
	buffer_printf(out, "%s}%s}\n", has_keys ? "}" : "",
		      maps_are_inexact(view->machine) ? ", \"inexact\": true" : "");
}

static void text_print(const struct map_view *view, const pointer_list *entries)
{
	const struct script_map *map = view->map;
	enum kind kind = map->value.kind;
	bool is_new = script_is_new(view->machine->script);
	struct buffer *out = view->out;

	vector_each(entry, entries) {
		buffer_printf(out, "%s%s", map->name, map->key.count ? "[" : "");
		if (map->key.count)
			key_show(view, out, *entry, AS_KEY);
		buffer_add_text(out, map->key.count ? "]:" : ":");
		buffer_add(out, " ", kind < KIND_HIST || (!is_new && kind != KIND_TSERIES));
		value_show(view, *entry);
		buffer_add_char(out, '\n');
	}
	if (maps_are_inexact(view->machine) && entries->count)
		buffer_printf(out, "%s is inexact: events were lost\n", map->name);
	if (!is_new &&
	    (kind == KIND_AVG || kind == KIND_STATS || (!entries->count && kind < KIND_HIST)))
		buffer_add_char(out, '\n');
}

/* Whether a map that is empty is printed with a 0. */
static bool map_shows_zero(const struct machine *machine, const struct script_map *map)
{
	if (map->key.count)
		return false;
	if (script_is_new(machine->script))
		return map->value.kind < KIND_HIST;
	return map->value.kind == KIND_COUNT;
}

static void entries_print(struct map_view *view, const pointer_list *entries)
{
	enum kind kind = view->map->value.kind;

	if (kind == KIND_TSERIES)
		view->window = series_window_find(view->map);
	if (!machine_prints_json(view->machine))
		text_print(view, entries);
	else if (entries->count ||
		 (script_is_new(view->machine->script) && (kind == KIND_AVG || kind == KIND_STATS)))
		json_print(view, entries);
}

void map_print(const struct machine *machine, const struct script_map *map, uint64_t top,
	       uint64_t divisor)
{
	auto_arena struct arena *arena = arena_new();
	struct map_view view = { machine, map, &machine->printer->sink->buffer,
				 MIN(divisor ?: 1, INT64_MAX) };
	struct entry zero = { 0 };
	pointer_list entries = map_entries(map, arena);

	if (!entries.count && map_shows_zero(machine, map))
		vector_push(arena, &entries, &zero);
	if (top && top < entries.count)
		entries = (pointer_list){ entries.items + entries.count - top, top };
	entries_print(&view, &entries);
}

void map_print_last(const struct machine *machine, const struct script_map *map)
{
	struct map_view view = { machine, map, &machine->printer->sink->buffer, 1 };

	if (map->entries.count || !script_is_new(machine->script))
		map_print(machine, map, 0, 1);
	else
		entries_print(&view, &(pointer_list){ 0 });
}
