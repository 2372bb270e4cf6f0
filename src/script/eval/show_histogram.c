/* Prints an entry of a hist() or an lhist(). */
#include "show.h"

#define BAR_WIDTH 52

/* The values from `low` up to `high`, which is left out. */
struct row {
	struct wide low, high;
	bool has_low, has_high;
	size_t index;
	uint64_t count;
};

static bool view_is_new(const struct map_view *view)
{
	return script_is_new(view->machine->script);
}

/* The new dialect takes a last, narrower bucket of lhist() together with what is above. */
static size_t row_count(const struct map_view *view)
{
	const struct script_map *map = view->map;

	return bucket_count(map) - (view_is_new(view) && map->value.kind == KIND_LHIST &&
				    ((uint64_t)map->high - map->low) % map->step);
}

static struct row row_find(const struct map_view *view, const uint64_t *counts, size_t index)
{
	const struct script_map *map = view->map;
	bool is_last = index + 1 == row_count(view);
	struct row row = { .has_low = index > 0,
			   .has_high = !is_last || map->value.kind == KIND_HIST,
			   .index = index,
			   .count = counts[index] };

	if (row.has_low)
		row.low = bucket_start(map, index);
	if (row.has_high)
		row.high = bucket_start(map, index + 1);
	if (is_last && index + 1 < bucket_count(map))
		row.count += counts[index + 1];
	return row;
}

/* How many times a bound may be divided by 1024. The new dialect goes by the bucket's width. */
static size_t unit_limit(const struct map_view *view, size_t index)
{
	const struct script_map *map = view->map;
	size_t limit = 0;

	if (!view_is_new(view))
		return SIZE_MAX;
	if (map->value.kind == KIND_LHIST)
		return map->step % 1024 ? 0 : 2;
	for (uint64_t width = bucket_start(map, index + 1).low - bucket_start(map, index).low;
	     width >= 1024; width /= 1024)
		limit++;
	return limit;
}

static void bound_show(struct buffer *out, struct wide bound, size_t limit)
{
	size_t unit = 0;

	for (; unit < limit && wide_compare(bound, (struct wide){ 0 }) > 0 && bound.low % 1024 == 0;
	     unit++)
		bound = wide_of(wide_divide(bound, 1024), false);
	buffer_printf(out, "%s%" PRIu64 "%.*s", bound.high < 0 ? "-" : "", wide_magnitude(bound),
		      unit > 0, &" KMGTPE"[unit]);
}

static void label_show(const struct map_view *view, struct buffer *out, const struct row *row)
{
	bool may_be_single = view->map->value.kind == KIND_HIST || view_is_new(view);

	buffer_add_text(out, row->has_low ? "[" : "(...");
	if (row->has_low)
		bound_show(out, row->low, unit_limit(view, row->index));
	if (!row->has_high) {
		buffer_add_text(out, ", ...)");
	} else if (row->has_low && may_be_single && row->high.low == row->low.low + 1) {
		buffer_add_char(out, ']');
	} else {
		buffer_add_text(out, ", ");
		bound_show(out, row->high, unit_limit(view, row->index + 1));
		buffer_add_char(out, ')');
	}
}

static void json_bound_show(const struct map_view *view, const char *name, struct wide bound)
{
	struct value_type type = type_of_integer(64, bound.high < 0);

	buffer_printf(view->out, "\"%s\": ", name);
	datum_show(view->machine, view->out, &type, datum_number(bound.low), AS_JSON);
	buffer_add_text(view->out, ", ");
}

static void json_row_show(const struct map_view *view, const struct row *row)
{
	buffer_add_char(view->out, '{');
	if (row->has_low)
		json_bound_show(view, "min", row->low);
	if (row->has_high)
		json_bound_show(view, "max", wide_subtract(row->high, wide_of(1, false)));
	buffer_printf(view->out, "\"count\": %" PRIu64 "}", row->count / view->divisor);
}

static void text_row_show(const struct map_view *view, const struct row *row, uint64_t most)
{
	static const char bar[] = "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@";
	uint64_t count = row->count / view->divisor;
	auto_buffer struct buffer label = { 0 };
	uint64_t length = wide_scale(row->count, BAR_WIDTH, most);

	if (view_is_new(view))
		length = wide_scale(count, BAR_WIDTH, MAX(most / view->divisor, 1));
	label_show(view, &label, row);
	buffer_printf(view->out, "%-16s%8" PRIu64 " |%-*.*s|\n", buffer_text(&label), count,
		      BAR_WIDTH, (int)length, bar);
}

void histogram_show(const struct map_view *view, const struct entry *entry)
{
	bool is_json = machine_prints_json(view->machine);
	size_t first = 0, end = entry->length ? row_count(view) : 0;
	const uint64_t *counts = entry->bytes;
	uint64_t most = 1;

	while (end && !row_find(view, counts, end - 1).count)
		end--;
	while (first < end && !row_find(view, counts, first).count)
		first++;
	for (size_t i = first; i < end; i++)
		most = MAX(most, row_find(view, counts, i).count);
	buffer_add_char(view->out, is_json ? '[' : '\n');
	for (size_t i = first; i < end; i++) {
		struct row row = row_find(view, counts, i);

		if (is_json && i > first)
			buffer_add_text(view->out, view_is_new(view) ? "," : ", ");
		if (is_json)
			json_row_show(view, &row);
		else
			text_row_show(view, &row, most);
	}
	buffer_add(view->out, "]", is_json);
}
