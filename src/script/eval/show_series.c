/*
 * Prints an entry of a tseries(). Time runs down, and the value across:
 *
 * 	         2                                                   8
 * 	hh:mm:ss |___________________________________________________|
 * 	19:00:38 *                                                   | 2
 * 	19:00:39 |                                                   | -
 * 	19:00:40 |                                                   * 8
 * 	         v___________________________________________________v
 * 	         2                                                   8
 */
#include <time.h>

#include "show.h"

#include "ftctl/base/number.h"

#define GRAPH_WIDTH 53
#define RULE "___________________________________________________"

struct time_unit {
	const char *heading;
	uint64_t ns;
	int digits; /* after the second */
};

static const struct time_unit units[] = { { "hh:mm:ss", NS_PER_SECOND, 0 },
					  { "hh:mm:ss.ms", NS_PER_MS, 3 },
					  { "hh:mm:ss.us", 1000, 6 },
					  { "hh:mm:ss.ns", 1, 9 } };
static const struct time_unit *const finest = &units[ARRAY_COUNT(units) - 1];

static void time_show(struct buffer *out, uint64_t wall_ns, const struct time_unit *unit,
		      bool has_date)
{
	time_t seconds = (time_t)(wall_ns / NS_PER_SECOND);
	struct tm parts = { 0 };
	char text[64];

	localtime_r(&seconds, &parts);
	buffer_add(out, text, strftime(text, sizeof(text), has_date ? "%F %T" : "%T", &parts));
	if (unit->digits)
		buffer_printf(out, ".%0*" PRIu64, unit->digits, wall_ns % NS_PER_SECOND / unit->ns);
}

static void json_show(const struct map_view *view, const struct entry *entry)
{
	const struct script_map *map = view->map;
	const char *separator = "";
	uint64_t value;

	buffer_add_char(view->out, '[');
	for (uint64_t at = view->window.first; at <= view->window.last; at++) {
		if (!series_value(map, entry, at, &value))
			continue;
		buffer_printf(view->out, "%s{\"interval_start\":\"", separator);
		time_show(view->out, at * map->step, finest, true);
		buffer_add_text(view->out, "\",\"value\":");
		datum_show(view->machine, view->out, &map->value, datum_number(value), AS_JSON);
		buffer_add_char(view->out, '}');
		separator = ",";
	}
	buffer_add_char(view->out, ']');
}

/* Wide enough for both signs. */
static __int128 value_widen(const struct script_map *map, uint64_t value)
{
	return map->value.is_signed ? (__int128)(int64_t)value : (__int128)value;
}

static void wide_show(struct buffer *out, __int128 value)
{
	if (value < 0)
		buffer_add_signed(out, (int64_t)MAX(value, INT64_MIN));
	else
		buffer_add_unsigned(out, (uint64_t)MIN(value, UINT64_MAX));
}

static void scale_show(struct buffer *out, int indent, __int128 least, __int128 most)
{
	auto_buffer struct buffer left = { 0 }, right = { 0 };

	wide_show(&left, least);
	wide_show(&right, most);
	buffer_printf(out, "%*s %s%*s\n", indent, "", buffer_text(&left),
		      GRAPH_WIDTH - (int)left.length, buffer_text(&right));
}

static void graph_show(const struct map_view *view, const struct entry *entry, __int128 least,
		       __int128 most)
{
	const struct script_map *map = view->map;
	const struct time_unit *unit = view->window.first == view->window.last ? finest : units;
	struct buffer *out = view->out;
	uint64_t value;
	int indent;

	while (unit < finest && unit->ns > (uint64_t)map->step)
		unit++;
	indent = (int)strlen("hh:mm:ss") + (unit->digits ? 1 + unit->digits : 0);
	scale_show(out, indent, least, most);
	buffer_printf(out, "%-*s |" RULE "|\n", indent, unit->heading);
	for (uint64_t at = view->window.first; at <= view->window.last; at++) {
		bool has_value = series_value(map, entry, at, &value);
		char row[GRAPH_WIDTH + 1];

		snprintf(row, sizeof(row), "|%*s", GRAPH_WIDTH - 1, "|");
		if (has_value)
			row[(value_widen(map, value) - least) * (GRAPH_WIDTH - 1) /
			    (most - least)] = '*';
		time_show(out, at * map->step, unit, false);
		buffer_printf(out, " %s %s", row, has_value ? "" : "-");
		if (has_value)
			wide_show(out, value_widen(map, value));
		buffer_add_char(out, '\n');
	}
	buffer_printf(out, "%*s v" RULE "v\n", indent, "");
	scale_show(out, indent, least, most);
}

void series_show(const struct map_view *view, const struct entry *entry)
{
	__int128 least = UINT64_MAX, most = INT64_MIN;
	uint64_t value;

	if (machine_prints_json(view->machine)) {
		json_show(view, entry);
		return;
	}
	for (uint64_t at = view->window.first; at <= view->window.last; at++) {
		if (!series_value(view->map, entry, at, &value))
			continue;
		least = MIN(least, value_widen(view->map, value));
		most = MAX(most, value_widen(view->map, value));
	}
	buffer_add_char(view->out, '\n');
	if (least > most)
		buffer_add_text(view->out, "<no data>");
	else
		graph_show(view, entry, least - (least == most), most + (least == most));
}
