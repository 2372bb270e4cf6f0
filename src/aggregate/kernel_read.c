#include "kernel_read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ftctl/base/text.h"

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

/* "NAME: 12", "NAME: ~ 2^12" or "NAME: ~ 120-129". */
static bool number_take(const char **at, uint64_t *number)
{
	const char *colon = strchr(*at, ':');
	char *end;

	if (!colon)
		return false;
	*at = text_after(colon, ": ~ 2^") ?: text_after(colon, ": ~ ") ?: colon + 1;
	*number = strtoull(*at, &end, 10);
	if (end == *at)
		return false;
	*at = end;
	return true;
}

/* "NAME: TEXT    }". The table holds no text with a '}', or with a blank at its end. */
static bool text_take(const char **at, struct value *value)
{
	const char *start = strstr(*at, ": "), *end = start ? strchr(start, '}') : NULL;

	if (!end)
		return false;
	*at = end;
	for (start += 2; end > start && end[-1] == ' ';)
		end--;
	*value = (struct value){ VALUE_TEXT, .text = start, .length = MAX(end, start) - start };
	return true;
}

/* "{ KEY, KEY } hitcount: 3  VALUE: 12" */
static bool row_parse(const struct aggregate *aggregate, const struct kernel_table *table,
		      const char **at, struct buffer *key, struct tally_cell *cell)
{
	const struct aggregate_request *request = aggregate->request;
	struct value raw[COLUMN_LIMIT] = { 0 };
	struct bucket bucket = { 0, table->is_negative };
	bool is_sound = request->kind == AGGREGATE_COUNT || number_take(at, &bucket.index);

	for (int texts = 0; texts < 2; texts++)
		for (size_t i = 0; i < aggregate->by_count; i++)
			if (table->columns[i].name && table->columns[i].is_text == texts)
				is_sound = is_sound && (texts ? text_take(at, &raw[i])
							      : number_take(at, &raw[i].number));
	*at = strchrnul(*at, '}');
	is_sound = is_sound && number_take(at, &cell->count) &&
		   ((request->kind == AGGREGATE_COUNT && !request->value) ||
		    number_take(at, &cell->sum));
	bucket.index /= request->step ?: 1;
	if (!is_sound || (!request->step && bucket.index > 64))
		return false;
	buffer_add(key, &bucket, sizeof(bucket));
	for (size_t i = 0; i < aggregate->by_count; i++) {
		struct value value = column_value(table, i, raw[i]);

		key_value_add(key, &value);
	}
	if (request->kind != AGGREGATE_COUNT && table->is_negative)
		cell->sum = (request->step ? -cell->count : cell->count) - cell->sum;
	else if (request->kind != AGGREGATE_COUNT)
		cell->sum -= aggregate_bias(aggregate) * cell->count;
	return true;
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
struct error *kernel_table_take(struct aggregate *aggregate, struct kernel_table *table,
				const char *text, bool counts)
{
	auto_arena struct arena *arena = arena_new();
	auto_buffer struct buffer key = { 0 };
	struct dict *rows =
		arena_copy(arena, &(struct dict){ sizeof(struct tally_cell) }, sizeof(*rows));
	pointer_list cells;

	dict_defer(arena, rows);
	aggregate->is_inexact |= number_after(text, "\n    Dropped:") > 0;
	for (const char *at = text; (at = strstr(at, "\n{ "));) {
		struct tally_cell cell = { 0 }, *sum;

		key.length = 0;
		if (!row_parse(aggregate, table, &at, &key, &cell))
			return error_new("cannot understand a row in %s", table->path);
		sum = dict_add(rows, key.data, key.length);
		sum->count += cell.count;
		sum->sum += cell.sum;
	}
	cells = dict_values(rows, arena);
	vector_each(cell, &cells)
		growth_take(aggregate, table, *cell, counts);
	return NULL;
}

/* An event that the kernel refused to probe has no table. */
static struct error *table_text_read(struct aggregate *aggregate, struct arena *arena,
				     const char *path, char **text)
{
	struct error *error = aggregate->files->read(aggregate->files, arena, path, text);

	if (!error || error->code != ENOENT)
		return error;
	error_free(error);
	*text = "";
	return NULL;
}

struct error *kernel_tables_read(struct aggregate *aggregate, bool counts)
{
	char *text;

	vector_each(table, &aggregate->tables) {
		auto_arena struct arena *arena = arena_new();

		TRY(table_text_read(aggregate, arena, (*table)->path, &text));
		TRY(kernel_table_take(aggregate, *table, text, counts));
	}
	return NULL;
}

struct error *kernel_starts_count(struct aggregate *aggregate, uint64_t *starts)
{
	static const char key[] = "\n    Hits:";
	char *text;

	*starts = 0;
	vector_each(path, &aggregate->start_tables) {
		auto_arena struct arena *arena = arena_new();

		TRY(table_text_read(aggregate, arena, *path, &text));
		for (const char *at = text; (at = strstr(at, key)); at++)
			*starts += number_after(at, key);
	}
	return NULL;
}
