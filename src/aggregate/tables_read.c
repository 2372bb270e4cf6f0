#include "tables_read.h"

#include "ftctl/plan/counters.h"

/* A magnitude has 0 to 64 bits. */
#define POWER_COUNT 65

static struct value column_value(const struct kernel_table *table, size_t index, struct value raw)
{
	const struct table_column *column = &table->columns[index];
	const struct slot *slot = &column->feed->columns[index];

	if (column->is_text) {
		raw.length = MIN(raw.length, column->length_limit ?: raw.length);
		raw.cut = raw.length >= SUM_TEXT_MAX;
		return raw;
	}
	if (!column->name)
		return text_as_value(table->feed->label);
	if (slot->field)
		return field_value_of(slot->field, raw.number);
	return (struct value){ VALUE_SIGNED, raw.number };
}

void kernel_event_values(const struct aggregate *aggregate, const struct kernel_table *table,
			 const struct event *event, struct value *values)
{
	const struct event_field *field = event_field_find(event->type, "moved");

	for (size_t i = 0; i < aggregate->columns.count; i++) {
		struct value raw = { 0 };

		if (table->columns[i].name)
			raw = field_value(++field, event);
		values[i] = column_value(table, i, raw);
	}
}

bool kernel_event_has_diverted_text(const struct aggregate *aggregate,
				    const struct kernel_table *table, const struct event *event)
{
	const struct event_field *field = event_field_find(event->type, "moved");

	for (size_t i = 0; i < aggregate->by_count; i++) {
		field += table->columns[i].name != NULL;
		if (table->columns[i].is_text)
			return sum_diverts(field_value(field, event));
	}
	return false;
}

/* The sum of the values, from that of the field x: see tables_plan.c. */
static uint64_t row_sum(const struct aggregate *aggregate, const struct kernel_table *table,
			const struct sum_row *row)
{
	if (aggregate->request->kind == AGGREGATE_COUNT)
		return row->total;
	if (!table->is_negative)
		return row->total - aggregate_bias(aggregate) * row->count;
	return (aggregate->request->step ? -row->count : row->count) - row->total;
}

static void row_take(struct aggregate *aggregate, const struct kernel_table *table,
		     const struct sum_row *row)
{
	const struct aggregate_request *request = aggregate->request;
	struct bucket bucket = { 0, table->is_negative };
	auto_buffer struct buffer packed = { 0 };
	const struct value *key = row->keys;

	if (request->step)
		bucket.index = key++->number / request->step;
	else if (request->kind != AGGREGATE_COUNT)
		bucket.index = key++->number % POWER_COUNT;
	for (size_t i = 0; i < aggregate->by_count; i++) {
		struct value value = column_value(
			table, i, table->columns[i].name ? *key++ : (struct value){ 0 });

		key_value_add(&packed, &value);
	}
	tally_add(&aggregate->tally, cursor_over(packed.data, packed.length), bucket,
		  (struct tally_cell){ row->count, row_sum(aggregate, table, row) });
	aggregate->printer.consumer.shown += row->count;
	aggregate->pairs += row->count;
}

struct error *kernel_tables_read(struct aggregate *aggregate, bool counts)
{
	vector_each(table, &aggregate->tables) {
		auto_arena struct arena *arena = arena_new();
		sum_row_list rows;

		TRY(sum_read(aggregate->catalog, (*table)->sum, arena, &rows));
		aggregate->is_inexact |= (*table)->sum->was_full;
		for (size_t i = 0; counts && i < rows.count; i++)
			row_take(aggregate, *table, &rows.items[i]);
	}
	return NULL;
}
