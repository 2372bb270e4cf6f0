#include "samples.h"

#include <stdlib.h>
#include <string.h>

#include "ftctl/base/text.h"
#include "kernel_read.h"
#include "live.h"
#include "recorded.h"
#include "view.h"

/* What the events of one type feed. */
struct route {
	VECTOR(struct feed *) feeds;
	const struct kernel_table *table; /* whose synthetic event it is; or NULL */
};

/* A start that waits for its end. Its columns follow, packed. */
struct start {
	struct start *outer;
	const char *label;
	uint64_t ts;
	bool is_wanted;
	size_t size;
	char values[];
};

static struct slot slot_bind(struct aggregate *aggregate, const struct feed *feed,
			     struct column *column)
{
	struct slot slot = { event_shown_find(feed->type, column->label), column->builtin };
	const struct expr *expr = &column->spec.expr;

	vector_each(alias, &feed->aliases)
		if (alias->name && text_equal(alias->name, column->label))
			expr = &alias->expr;
	if (!slot.field && aggregate->is_recorded)
		slot.field = event_shown_find(feed->type, expr_label(aggregate->arena, expr));
	if (column == &aggregate->value &&
	    (slot.field ? slot.field->kind == VALUE_TEXT || slot.field->is_array
			: slot.builtin != BUILTIN_TID && slot.builtin != BUILTIN_CPU))
		return (struct slot){ 0 };
	if (slot.field || slot.builtin)
		column->found_in |= 1U << feed->role;
	return slot;
}

static void feed_bind(struct aggregate *aggregate, struct feed *feed, const struct event_type *type)
{
	feed->type = type;
	for (size_t i = 0; i < aggregate->columns.count; i++)
		feed->columns[i] = slot_bind(aggregate, feed, &aggregate->columns.items[i]);
	for (size_t i = 0; i < aggregate->keys.count; i++)
		feed->keys[i] = slot_bind(aggregate, feed, &aggregate->keys.items[i]);
	if (aggregate->value.label)
		feed->value = slot_bind(aggregate, feed, &aggregate->value);
	aggregate->tally.is_signed |= feed->value.field && feed->value.field->kind == VALUE_SIGNED;
	feed->stack_pointer.field = event_shown_find(type, STACK_POINTER_LABEL);
}

/* Two words can choose one recorded event. */
static bool route_repeats(const struct route *route, const struct feed *feed)
{
	vector_each(known, &route->feeds)
		if (feed->details && (*known)->role == feed->role &&
		    text_equal((*known)->details, feed->details))
			return true;
	return false;
}

void samples_prepare(struct aggregate *aggregate, struct event_type *type)
{
	struct route *route = type->output_program = arena_make(aggregate->arena, struct route);
	struct event_name name = { type->system, type->name };

	vector_each(wanted, &aggregate->feeds) {
		struct feed *feed = aggregate->is_recorded
					    ? recorded_feed_make(aggregate, *wanted, type)
				    : event_name_equal((*wanted)->event, name) ? *wanted
									       : NULL;

		if (feed && !route_repeats(route, feed)) {
			feed_bind(aggregate, feed, type);
			vector_push(aggregate->arena, &route->feeds, feed);
		}
	}
	vector_each(table, &aggregate->tables)
		if ((*table)->synthetic.name && event_name_equal((*table)->synthetic, name))
			route->table = *table;
}

/* A list or a stack is text, which is made in `scratch`. */
static struct value slot_value(struct aggregate *aggregate, const struct feed *feed,
			       const struct slot *slot, const struct event *event,
			       struct buffer *scratch)
{
	size_t count;

	scratch->length = 0;
	if (slot->field && !field_is_list(slot->field, event, &count))
		return field_value(slot->field, event);
	if (slot->field)
		text_field_add(scratch, aggregate->printer.kallsyms, slot->field, event);
	else if (slot->builtin >= BUILTIN_KSTACK)
		stack_lines_add(scratch,
				slot->builtin == BUILTIN_KSTACK ? event->kstack : event->ustack);
	else if (slot->builtin == BUILTIN_TID || slot->builtin == BUILTIN_CPU)
		return (struct value){ VALUE_SIGNED,
				       slot->builtin == BUILTIN_TID ? event->tid : event->cpu };
	else if (slot->builtin)
		return text_as_value(slot->builtin == BUILTIN_COMM ? event->comm : feed->label);
	else
		return (struct value){ .kind = VALUE_UNAVAILABLE };
	return text_as_value(buffer_text(scratch));
}

/* Packs the columns. Those that `earlier` has, if it is not NULL, are taken from there. */
static void columns_pack(struct aggregate *aggregate, const struct feed *feed,
			 const struct event *event, const struct start *earlier,
			 struct buffer *packed)
{
	struct cursor known =
		earlier ? cursor_over(earlier->values, earlier->size) : (struct cursor){ 0 };
	auto_buffer struct buffer scratch = { 0 };

	for (size_t i = 0; i < aggregate->columns.count; i++) {
		struct value value = earlier ? key_value_take(&known)
					     : (struct value){ .kind = VALUE_UNAVAILABLE };

		if (value.kind == VALUE_UNAVAILABLE)
			value = slot_value(aggregate, feed, &feed->columns[i], event, &scratch);
		key_value_add(packed, &value);
	}
}

static void sample_add(struct aggregate *aggregate, const struct buffer *packed, struct value value)
{
	struct cursor rest = cursor_over(packed->data, packed->length);
	bool has_buckets = aggregate->request->kind != AGGREGATE_COUNT;

	if (value.kind > VALUE_SYMBOL) {
		aggregate->unreadable++;
		value = (struct value){ 0 };
		if (has_buckets)
			return;
	}
	for (size_t i = 0; i < aggregate->by_count; i++)
		key_value_take(&rest);
	tally_add(&aggregate->tally, cursor_over(packed->data, packed->length - rest.left),
		  has_buckets ? bucket_of(&aggregate->tally, &value) : (struct bucket){ 0 },
		  (struct tally_cell){ 1, value.number });
	aggregate->printer.consumer.shown++;
}

static void latency_add(struct aggregate *aggregate, const char *label, const struct event *end,
			const struct buffer *packed, uint64_t ns)
{
	sample_add(aggregate, packed, (struct value){ VALUE_UNSIGNED, ns });
	aggregate->pairs++;
	if (aggregate->request->over_ns && ns >= aggregate->request->over_ns)
		slow_line_add(aggregate, label, end, cursor_over(packed->data, packed->length), ns);
}

/* Returns false if a key could not be read. */
static bool pair_key_make(struct aggregate *aggregate, const struct feed *feed,
			  const struct event *event, struct buffer *key)
{
	uint64_t place[3] = { feed->pair };
	auto_buffer struct buffer scratch = { 0 };

	if (!aggregate->keys.count)
		place[1] = event->tid ?: -1 - event->cpu;
	if (feed->stack_pointer.field)
		place[2] = field_number(feed->stack_pointer.field, event) +
			   (feed->role == ROLE_START ? arch_host()->stack_argument_start : 0);
	buffer_add(key, place, sizeof(place));
	for (size_t i = 0; i < aggregate->keys.count; i++) {
		struct value value = slot_value(aggregate, feed, &feed->keys[i], event, &scratch);

		if (value.kind >= VALUE_FAULT)
			return false;
		key_value_add(key, value.kind == VALUE_TEXT
					   ? &value
					   : &(struct value){ .number = value.number });
	}
	return true;
}

static struct start *start_pop(struct aggregate *aggregate, struct start **slot)
{
	struct start *start = *slot;

	*slot = start->outer;
	aggregate->open_count--;
	if (!*slot)
		dict_remove(&aggregate->open, slot);
	return start;
}

/* A start that fails a recording's filter is kept too, so that its end finds no other. */
static void start_take(struct aggregate *aggregate, const struct feed *feed,
		       const struct event *event, const struct buffer *key, bool is_wanted)
{
	struct start **slot = dict_find(&aggregate->open, key->data, key->length), *start;
	auto_buffer struct buffer packed = { 0 };

	if (slot && !feed->nests)
		free(start_pop(aggregate, slot));
	if (aggregate->open_count >= aggregate->tally.limit) {
		aggregate->tally.dropped += is_wanted;
		return;
	}
	columns_pack(aggregate, feed, event, NULL, &packed);
	slot = dict_add(&aggregate->open, key->data, key->length);
	start = memory_new(sizeof(*start) + packed.length);
	*start = (struct start){ *slot, feed->label, event->ts, is_wanted, packed.length };
	memcpy(start->values, buffer_text(&packed), packed.length);
	*slot = start;
	aggregate->open_count++;
	aggregate->starts += is_wanted;
}

static void end_take(struct aggregate *aggregate, const struct feed *feed,
		     const struct event *event, const struct buffer *key, bool is_wanted)
{
	struct start **slot = dict_find(&aggregate->open, key->data, key->length);
	auto_free struct start *start =
		slot && (is_wanted || feed->nests) ? start_pop(aggregate, slot) : NULL;
	auto_buffer struct buffer packed = { 0 };

	if (!start || !start->is_wanted || !is_wanted || event->ts < start->ts)
		return;
	columns_pack(aggregate, feed, event, start, &packed);
	latency_add(aggregate, start->label, event, &packed, event->ts - start->ts);
}

static void feed_take(struct aggregate *aggregate, const struct feed *feed,
		      const struct event *event)
{
	bool is_wanted = !feed->filter || filter_accepts(feed->filter, event);
	auto_buffer struct buffer packed = { 0 }, scratch = { 0 };

	if (feed->role == ROLE_SAMPLE && is_wanted) {
		columns_pack(aggregate, feed, event, NULL, &packed);
		sample_add(aggregate, &packed,
			   aggregate->value.label
				   ? slot_value(aggregate, feed, &feed->value, event, &scratch)
				   : (struct value){ 0 });
	} else if (feed->role != ROLE_SAMPLE && (is_wanted || feed->nests)) {
		if (pair_key_make(aggregate, feed, event, &packed))
			(feed->role == ROLE_START ? start_take : end_take)(aggregate, feed, event,
									   &packed, is_wanted);
		else
			aggregate->unreadable++;
	}
}

static void synthetic_take(struct aggregate *aggregate, const struct kernel_table *table,
			   const struct event *event)
{
	struct value values[COLUMN_LIMIT];
	auto_buffer struct buffer packed = { 0 };

	kernel_event_values(aggregate, table, event, values);
	for (size_t i = 0; i < aggregate->columns.count; i++)
		key_value_add(&packed, &values[i]);
	latency_add(aggregate, table->feed->label, event, &packed,
		    field_number(event->type->fields.items, event) - aggregate_bias(aggregate));
}

void samples_take(struct aggregate *aggregate, const struct event *event)
{
	const struct route *route = event->type->output_program;

	if (route->table)
		synthetic_take(aggregate, route->table, event);
	vector_each(feed, &route->feeds)
		feed_take(aggregate, *feed, event);
}

void samples_forget_starts(struct aggregate *aggregate)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list slots = dict_values(&aggregate->open, arena);

	vector_each(slot, &slots) {
		for (struct start *start = *(struct start **)*slot, *outer; start; start = outer) {
			outer = start->outer;
			free(start);
		}
	}
	dict_clear(&aggregate->open);
	aggregate->open_count = 0;
}
