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

static void wide_show(struct buffer *out, struct wide value)
{
	if (value.high < 0)
		buffer_add_signed(out, (int64_t)value.low < 0 ? (int64_t)value.low : INT64_MIN);
	else
		buffer_add_unsigned(out, value.high ? UINT64_MAX : value.low);
}

static void scale_show(struct buffer *out, int indent, struct wide least, struct wide most)
{
	auto_buffer struct buffer left = { 0 }, right = { 0 };

	wide_show(&left, least);
	wide_show(&right, most);
	buffer_printf(out, "%*s %s%*s\n", indent, "", buffer_text(&left),
		      GRAPH_WIDTH - (int)left.length, buffer_text(&right));
}

static void graph_show(const struct map_view *view, const struct entry *entry, struct wide least,
		       struct wide most)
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
			row[wide_scale(value - least.low, GRAPH_WIDTH - 1, most.low - least.low)] =
				'*';
		time_show(out, at * map->step, unit, false);
		buffer_printf(out, " %s %s", row, has_value ? "" : "-");
		if (has_value)
			wide_show(out, wide_of(value, map->value.is_signed));
		buffer_add_char(out, '\n');
	}
	buffer_printf(out, "%*s v" RULE "v\n", indent, "");
	scale_show(out, indent, least, most);
}

void series_show(const struct map_view *view, const struct entry *entry)
{
	struct wide least = wide_of(UINT64_MAX, false), most = wide_of(INT64_MIN, true), wide;
	uint64_t value;

	if (machine_prints_json(view->machine)) {
		json_show(view, entry);
		return;
	}
	for (uint64_t at = view->window.first; at <= view->window.last; at++) {
		if (!series_value(view->map, entry, at, &value))
			continue;
		wide = wide_of(value, view->map->value.is_signed);
		if (wide_compare(wide, least) < 0)
			least = wide;
		if (wide_compare(wide, most) > 0)
			most = wide;
	}
	/* A single value is drawn in the middle. */
	wide = wide_of(!wide_compare(least, most), false);
	buffer_add_char(view->out, '\n');
	if (wide_compare(least, most) > 0)
		buffer_add_text(view->out, "<no data>");
	else
		graph_show(view, entry, wide_subtract(least, wide), wide_add(most, wide));
}
