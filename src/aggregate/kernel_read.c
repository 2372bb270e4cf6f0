#include "kernel_read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ftctl/base/text.h"
#include "ftctl/event/hist_file.h"

/* The kernel cuts a key's string here. */
#define KEY_TEXT_MAX 255

static struct value column_value(const struct kernel_table *table, size_t index, struct value raw)
{
	const struct table_column *column = &table->columns[index];
	const struct slot *slot = &column->feed->columns[index];

	if (column->is_text) {
		raw.length = MIN(raw.length, column->length_limit ?: raw.length);
		raw.cut = raw.length >= KEY_TEXT_MAX;
		return raw;
	}
	if (!column->name)
		return text_as_value(table->feed->label);
	return slot->field ? field_value_of(slot->field, raw.number)
			   : (struct value){ VALUE_SIGNED, raw.number };
}

void kernel_event_values(const struct aggregate *aggregate, const struct kernel_table *table,
			 const struct event *event, struct value *values)
{
	const struct event_field *field = event_field_find(event->type, "moved");

	for (size_t i = 0; i < aggregate->columns.count; i++)
		values[i] = column_value(table, i,
					 table->columns[i].name ? field_value(++field, event)
								: (struct value){ 0 });
}

static struct hist_layout layout_of(const struct aggregate *aggregate,
				    const struct kernel_table *table)
{
	bool has_buckets = aggregate->request->kind != AGGREGATE_COUNT;
	struct hist_layout layout = { has_buckets,
				      .has_sum = has_buckets || aggregate->request->value };

	for (size_t i = 0; i < aggregate->by_count; i++) {
		layout.has_text |= table->columns[i].is_text;
		layout.numbers += table->columns[i].name && !table->columns[i].is_text;
	}
	return layout;
}

/* Makes the key, which starts with the bucket. Returns the row's count and its true sum. */
static struct tally_cell row_convert(const struct aggregate *aggregate,
				     const struct kernel_table *table, const struct hist_row *row,
				     struct buffer *key)
{
	const struct aggregate_request *request = aggregate->request;
	const uint64_t *number = row->numbers;
	struct bucket bucket = { 0, table->is_negative };

	if (request->kind != AGGREGATE_COUNT)
		bucket.index = request->step ? *number++ / request->step : (*number++) % 65;
	buffer_add(key, &bucket, sizeof(bucket));
	for (size_t i = 0; i < aggregate->by_count; i++) {
		struct value value = { VALUE_TEXT, .text = row->text.at, .length = row->text.left };

		if (table->columns[i].name && !table->columns[i].is_text)
			value.number = *number++;
		value = column_value(table, i, value);
		key_value_add(key, &value);
	}
	if (request->kind == AGGREGATE_COUNT)
		return (struct tally_cell){ row->count, row->sum };
	if (table->is_negative)
		return (struct tally_cell){ row->count,
					    (request->step ? -row->count : row->count) - row->sum };
	return (struct tally_cell){ row->count, row->sum - aggregate_bias(aggregate) * row->count };
}

static void growth_take(struct aggregate *aggregate, struct kernel_table *table,
			const struct tally_cell *now, bool counts)
{
	struct cursor key = dict_key(now);
	struct tally_cell *before = dict_add(&table->seen, key.at, key.left);
	struct tally_cell growth = { now->count - before->count, now->sum - before->sum };
	struct bucket bucket;

	if (!growth.count)
		return;
	*before = *now;
	if (!counts)
		return;
	memcpy(&bucket, cursor_take(&key, sizeof(bucket)), sizeof(bucket));
	tally_add(&aggregate->tally, key, bucket, growth);
	aggregate->printer.consumer.shown += growth.count;
	aggregate->pairs += growth.count;
}

/* Several of the kernel's rows can be one here. */
static struct error *kernel_table_take(struct aggregate *aggregate, struct kernel_table *table,
				       const char *text, bool counts)
{
	auto_arena struct arena *arena = arena_new();
	auto_buffer struct buffer key = { 0 };
	struct dict *rows =
		arena_copy(arena, &(struct dict){ sizeof(struct tally_cell) }, sizeof(*rows));
	pointer_list cells;

	dict_defer(arena, rows);
	aggregate->is_inexact |= hist_total(text, "Dropped") > 0;
	for (const char *at = text; (at = hist_row_find(at));) {
		struct tally_cell cell, *sum;
		struct hist_row row;

		if (!hist_row_parse(&at, layout_of(aggregate, table), &row))
			return error_new("cannot understand a row in %s", table->path);
		key.length = 0;
		cell = row_convert(aggregate, table, &row, &key);
		sum = dict_add(rows, key.data, key.length);
		sum->count += cell.count;
		sum->sum += cell.sum;
	}
	cells = dict_values(rows, arena);
	vector_each(cell, &cells)
		growth_take(aggregate, table, *cell, counts);
	return NULL;
}

struct error *kernel_tables_read(struct aggregate *aggregate, bool counts)
{
	const char *text;

	vector_each(table, &aggregate->tables) {
		auto_arena struct arena *arena = arena_new();

		TRY(catalog_table_read(aggregate->catalog, arena, (*table)->path, &text));
		TRY(kernel_table_take(aggregate, *table, hist_first_table(arena, text), counts));
	}
	return NULL;
}

struct error *kernel_starts_count(struct aggregate *aggregate, uint64_t *starts)
{
	const char *text;

	*starts = 0;
	vector_each(path, &aggregate->start_tables) {
		auto_arena struct arena *arena = arena_new();

		TRY(catalog_table_read(aggregate->catalog, arena, *path, &text));
		*starts += hist_total(text, "Hits");
	}
	return NULL;
}
