#include "view.h"

#include "ftctl/base/escape.h"
#include "ftctl/output/flame.h"
#include "ftctl/output/table.h"

/* Beyond so many histograms of latencies, --table is offered. */
#define MANY_HISTOGRAMS 4
#define LATENCY_NUMBERS 5

static bool is_stack(const struct column *column, const struct value *value)
{
	return column->builtin >= BUILTIN_KSTACK && value->kind == VALUE_TEXT;
}

static struct cursor text_of(const struct value *value)
{
	return cursor_over(value->text, value->length);
}

/* Text needs no quotes in a column of its own. */
static const char *bare_text(const struct view *view, const struct value *value)
{
	auto_buffer struct buffer text = { 0 };

	if (value->kind == VALUE_TEXT && value->length && value->text[value->length - 1] != ' ' &&
	    (!value->cut || value->notation.kind == NOTATION_PATH))
		escape_terminal(&text, value->text, value->length);
	else
		text_value_add(&text, view->aggregate->printer.kallsyms, value);
	return arena_strdup(view->arena, buffer_text(&text));
}

/* The text that a reader of JSON could not work out: an enum's values differ between kernels. */
static void json_name_add(struct buffer *names, const char *label, const struct value *value)
{
	if (!value->name || !*value->name)
		return;
	buffer_add_text(names, names->length ? "," : ",\"names\":{");
	escape_json_text(names, label);
	buffer_add_char(names, ':');
	escape_json_text(names, value->name);
}

static void json_members_add(struct aggregate *aggregate, struct buffer *out, const char *name,
			     struct cursor values)
{
	auto_buffer struct buffer cut = { 0 }, names = { 0 };

	json_key_add(out, name);
	buffer_add_char(out, '{');
	for (const struct column *column = aggregate->columns.items; values.left; column++) {
		struct value value = key_value_take(&values);

		buffer_add(out, ",", column > aggregate->columns.items);
		escape_json_text(out, column->label);
		buffer_add_char(out, ':');
		if (is_stack(column, &value))
			json_stack_add(out, text_of(&value));
		else
			json_value_add(out, aggregate->printer.kallsyms, &value);
		json_name_add(&names, column->label, &value);
		if (value.cut) {
			buffer_add_text(&cut, cut.length ? "," : ",\"cut\":[");
			escape_json_text(&cut, column->label);
		}
	}
	buffer_printf(out, "}%s%s", buffer_text(&cut), cut.length ? "]" : "");
	buffer_printf(out, "%s%s", buffer_text(&names), names.length ? "}" : "");
}

/* " name=value" for each, a line break, and then the stacks. */
static void text_members_add(struct aggregate *aggregate, struct buffer *out, struct cursor values)
{
	auto_buffer struct buffer stacks = { 0 };

	for (const struct column *column = aggregate->columns.items; values.left; column++) {
		struct value value = key_value_take(&values);

		if (is_stack(column, &value)) {
			text_stack_add(&stacks, text_of(&value),
				       column->builtin == BUILTIN_KSTACK ? " => " : " -> ");
			continue;
		}
		buffer_add(out, " ", out->length && out->data[out->length - 1] != '\n');
		escape_terminal_text(out, column->label);
		buffer_add_char(out, '=');
		text_value_add(out, aggregate->printer.kallsyms, &value);
	}
	buffer_printf(out, "\n%s", buffer_text(&stacks));
}

void slow_line_add(struct aggregate *aggregate, const char *label, const struct event *end,
		   struct cursor values, uint64_t ns)
{
	struct printer *printer = &aggregate->printer;
	struct buffer *out = &printer->sink->buffer;

	if (printer->format == FORMAT_JSON) {
		json_head_add(out, &printer->heads, "slow", end);
		json_key_add(out, "event");
		escape_json_text(out, label);
		buffer_printf(out, ",\"duration\":%" PRIu64, ns);
		json_members_add(aggregate, out, "fields", values);
		buffer_add_text(out, "}\n");
		return;
	}
	text_head_add(out, &printer->heads, end);
	buffer_add_text(out, colour_start(COLOUR_NAME));
	escape_terminal_text(out, label);
	buffer_printf(out, "%s: %" PRIu64 ".%06" PRIu64 " ms", colour_end(COLOUR_NAME),
		      ns / NS_PER_MS, ns % NS_PER_MS);
	text_members_add(aggregate, out, values);
}

static const char *sum_text(const struct view *view, const struct row *row)
{
	return arena_printf(view->arena, view->aggregate->tally.is_signed ? "%" PRId64 : "%" PRIu64,
			    row->total.sum);
}

static void json_row_add(const struct view *view, const struct row *row)
{
	struct aggregate *aggregate = view->aggregate;
	bool is_count = aggregate->request->kind == AGGREGATE_COUNT;
	struct buffer *out = view->out;

	buffer_printf(out, "{\"type\":\"%s\"", is_count ? "count" : "hist");
	json_members_add(aggregate, out, "key", row->key);
	if (!is_count)
		histogram_json_add(view, row);
	else
		buffer_printf(out, ",\"count\":%" PRIu64, row->total.count);
	if (is_count && aggregate->value.label)
		buffer_printf(out, ",\"sum\":%s", sum_text(view, row));
	if (aggregate->request->interval_ns)
		buffer_printf(out, ",\"interval\":%" PRIu64 ",\"ts\":%" PRIu64,
			      aggregate->intervals + 1, view->ts);
	if (aggregate->request->interval_ns && view->is_partial)
		buffer_add_text(out, ",\"partial\":true");
	buffer_add_text(out, aggregate->is_inexact ? ",\"inexact\":true}\n" : "}\n");
}

static void key_cells_fill(const struct view *view, struct cursor key, const char **cells)
{
	while (key.left) {
		struct value value = key_value_take(&key);

		*cells++ = bare_text(view, &value);
	}
}

static void counts_table_add(const struct view *view, const row_list *rows)
{
	const struct aggregate *aggregate = view->aggregate;
	size_t numbers = aggregate->value.label ? 2 : 1;
	struct table table = { view->arena, numbers + aggregate->by_count, numbers,
			       .has_heading = true };
	const char *cells[COLUMN_LIMIT + 2] = {
		"COUNT", arena_printf(view->arena, "SUM(%s)", aggregate->value.label ?: "")
	};

	for (size_t i = 0; i < aggregate->by_count; i++)
		cells[numbers + i] = aggregate->columns.items[i].label;
	table_row_add(&table, cells);
	vector_each(row, rows) {
		cells[0] = arena_printf(view->arena, "%" PRIu64, row->total.count);
		cells[1] = sum_text(view, row);
		key_cells_fill(view, row->key, cells + numbers);
		table_row_add(&table, cells);
	}
	table_print(&table, view->out);
}

static void latencies_table_add(const struct view *view, const row_list *rows)
{
	const struct aggregate *aggregate = view->aggregate;
	struct table table = { view->arena, LATENCY_NUMBERS + aggregate->by_count, LATENCY_NUMBERS,
			       .has_heading = true };
	const char *cells[LATENCY_NUMBERS + COLUMN_LIMIT] = { "TOTAL", "COUNT", "MEDIAN", "P99",
							      "MAX" };

	for (size_t i = 0; i < aggregate->by_count; i++)
		cells[LATENCY_NUMBERS + i] = aggregate->columns.items[i].label;
	table_row_add(&table, cells);
	vector_each(row, rows) {
		cells[0] = duration_text(view->arena, row->total.sum);
		cells[1] = arena_printf(view->arena, "%" PRIu64, row->total.count);
		cells[2] = percentile_bound_text(view, row, 50);
		cells[3] = percentile_bound_text(view, row, 99);
		cells[4] = percentile_bound_text(view, row, 100);
		key_cells_fill(view, row->key, cells + LATENCY_NUMBERS);
		table_row_add(&table, cells);
	}
	table_print(&table, view->out);
}

static void text_rows_add(const struct view *view, const row_list *rows)
{
	struct aggregate *aggregate = view->aggregate;
	bool is_count = aggregate->request->kind == AGGREGATE_COUNT;
	bool has_stacks = columns_have(&aggregate->columns, BUILTIN_KSTACK) ||
			  columns_have(&aggregate->columns, BUILTIN_USTACK);

	if (is_count && !has_stacks) {
		counts_table_add(view, rows);
		return;
	}
	if (aggregate->request->as_table) {
		latencies_table_add(view, rows);
		return;
	}
	aggregate->suits_table |= aggregate->request->kind == AGGREGATE_LATENCY && !has_stacks &&
				  rows->count > MANY_HISTOGRAMS;
	vector_each(row, rows) {
		if (row > rows->items)
			buffer_add_char(view->out, '\n');
		if (is_count)
			buffer_printf(view->out, "count=%" PRIu64, row->total.count);
		if (is_count && aggregate->value.label)
			buffer_printf(view->out, " sum=%s", sum_text(view, row));
		if (row->key.left)
			text_members_add(aggregate, view->out, row->key);
		if (!is_count)
			histogram_text_add(view, row);
	}
}

/* Plain columns are the outermost frames, and the kernel's stack the innermost. */
static void flame_add(const struct view *view, const row_list *rows)
{
	static const enum builtin order[] = { BUILTIN_NONE, BUILTIN_USTACK, BUILTIN_KSTACK };
	const struct aggregate *aggregate = view->aggregate;
	bool is_latency = aggregate->request->kind == AGGREGATE_LATENCY;
	const char *unit = aggregate->value.label ?: "events";
	struct flame *flame = arena_make(view->arena, struct flame);

	flame_start(view->arena, flame, is_latency ? "ns" : unit);
	vector_each(row, rows) {
		for (size_t pass = 0; pass < ARRAY_COUNT(order); pass++) {
			struct cursor key = row->key;

			for (const struct column *column = aggregate->columns.items; key.left;
			     column++) {
				struct value value = key_value_take(&key);
				const char *name;

				if (is_stack(column, &value) && column->builtin == order[pass]) {
					flame_stack_add(flame, text_of(&value));
				} else if (!is_stack(column, &value) &&
					   order[pass] == BUILTIN_NONE) {
					name = bare_text(view, &value);
					flame_frame_add(flame, name, strlen(name));
				}
			}
		}
		if (!flame->path.length)
			flame_frame_add(flame, "[none]", strlen("[none]"));
		flame_weigh(flame, row->weight.high < 0 ? 0 : row->weight.low);
	}
	flame_print(flame, aggregate->printer.format, aggregate->is_inexact ? INEXACT_REMARK : NULL,
		    view->out);
}

void view_print(struct view *view)
{
	auto_arena struct arena *arena = view->arena = arena_new();
	struct aggregate *aggregate = view->aggregate;
	enum output_format format = aggregate->printer.format;
	enum aggregate_kind kind = aggregate->request->kind;
	bool by_sum =
		kind == AGGREGATE_LATENCY || (kind == AGGREGATE_COUNT && aggregate->value.label);
	row_list rows = tally_rows(&aggregate->tally, arena, by_sum);
	size_t unshown = view->top ? rows.count - MIN(rows.count, view->top) : 0;

	rows.count -= unshown;
	if (!rows.count && !aggregate->by_count && !format_is_flame(format))
		vector_push(arena, &rows, (struct row){ 0 });
	if (format_is_flame(format)) {
		flame_add(view, &rows);
	} else if (format == FORMAT_JSON) {
		vector_each(row, &rows)
			json_row_add(view, row);
	} else {
		text_rows_add(view, &rows);
		if (unshown)
			buffer_printf(view->out, "and %zu more\n", unshown);
		if (aggregate->is_inexact)
			buffer_printf(view->out, "%s" INEXACT_REMARK "%s\n",
				      colour_start(COLOUR_LOSS), colour_end(COLOUR_LOSS));
	}
}
