/*
 * The way in user space, for recordings and for what the kernel's tables cannot take. An event goes
 * to each feed of its type. A sample is added to the tally at once. A start waits in a dictionary,
 * by its thread or its keys; where calls nest, the starts of one key are a stack:
 *
 *   start fib, sp 0x90     waits under (tid, 0x98)
 *   start fib, sp 0x60     waits under (tid, 0x68)
 *   end   fib, sp 0x68     takes the second, and adds the time between them to the tally
 */
#include "samples.h"

#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/probe.h"
#include "pairing.h"
#include "recorded.h"
#include "subject.h"
#include "tables_read.h"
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

static const struct event_field *field_find(const struct feed *feed, const char *label)
{
	const struct probe_field *field = map_get(&feed->fields, label);

	if (!feed->event.name)
		return event_shown_find(feed->type, label);
	if (!field)
		return NULL;
	return feed->is_defined ? event_field_find(feed->type, field->name) : field->plain;
}

static bool slot_is_integer(struct slot slot)
{
	if (slot.field)
		return slot.field->kind != VALUE_TEXT && !slot.field->is_array &&
		       !notation_is_address(slot.field->notation);
	return slot.builtin == BUILTIN_TID || slot.builtin == BUILTIN_CPU;
}

/* A key is the task's only if its probe says so: the other end may have a pid of its own. */
static bool is_key(const struct aggregate *aggregate, const struct column *column)
{
	return vector_any(key, &aggregate->keys, key == column);
}

static struct slot slot_bind(struct aggregate *aggregate, const struct feed *feed,
			     struct column *column)
{
	struct slot slot = { field_find(feed, column->label), column->builtin };
	const struct field_spec *spec = &column->spec;

	vector_each(alias, &feed->aliases)
		if (text_equal(alias->name ?: alias->expr.text, column->label) &&
		    (alias->name || !spec->type))
			spec = alias;
	if (!slot.field && aggregate->is_recorded)
		slot.field =
			event_shown_find(feed->type, expr_label(aggregate->arena, &spec->expr));
	if (!slot.field && aggregate->is_recorded &&
	    (!is_key(aggregate, column) || spec != &column->spec))
		slot.field = task_field_of_type(feed->type, spec->expr.text);
	if (slot.field && slot.field->number &&
	    (column == &aggregate->value || column->spec.type || spec->type))
		slot.field = slot.field->number;
	if (aggregate->is_recorded)
		slot.field = recorded_field_retype(aggregate->arena, column, slot.field,
						   column->spec.type ?: spec->type);
	if (column == &aggregate->value && !slot_is_integer(slot))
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
	feed->stack_pointer.field = field_find(feed, STACK_POINTER_LABEL);
	feed->subject.field = field_find(feed, SUBJECT_LABEL);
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
		struct feed *feed = *wanted;

		if (aggregate->is_recorded)
			feed = recorded_feed_make(aggregate, feed, type);
		else if (!event_name_equal(feed->event, name))
			continue;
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
	/* The companion that fetches the name has missed this event. */
	if (slot->builtin == BUILTIN_COMM && slot->field && slot->field->offset >= event->size)
		return text_as_value(event->comm);
	if (slot->field && !field_is_list(slot->field, event, &count))
		return field_value(slot->field, event);
	if (slot->field) {
		text_field_add(scratch, aggregate->printer.kallsyms, slot->field, event);
		return text_as_value(buffer_text(scratch));
	}
	switch (slot->builtin) {
	case BUILTIN_COMM:
		return text_as_value(event->comm);
	case BUILTIN_TID:
		return (struct value){ VALUE_SIGNED, event->tid };
	case BUILTIN_CPU:
		return (struct value){ VALUE_SIGNED, event->cpu };
	case BUILTIN_EVENT:
		return text_as_value(feed->label);
	case BUILTIN_NONE:
		return (struct value){ VALUE_UNAVAILABLE };
	default:
		stack_lines_add(scratch,
				slot->builtin == BUILTIN_KSTACK ? event->kstack : event->ustack);
		return text_as_value(buffer_text(scratch));
	}
}

/* Packs the columns. Those that `earlier` has, if it is not NULL, are taken from there. */
static void columns_pack(struct aggregate *aggregate, const struct feed *feed,
			 const struct event *event, const struct start *earlier,
			 struct buffer *packed)
{
	struct cursor known = { 0 };
	auto_buffer struct buffer scratch = { 0 };

	if (earlier)
		known = cursor_over(earlier->values, earlier->size);
	for (size_t i = 0; i < aggregate->columns.count; i++) {
		struct value value = { VALUE_UNAVAILABLE };

		if (earlier)
			value = key_value_take(&known);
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
	aggregate->printer.consumer.shown +=
		tally_add(&aggregate->tally, cursor_over(packed->data, packed->length - rest.left),
			  has_buckets ? bucket_of(&aggregate->tally, &value) : (struct bucket){ 0 },
			  (struct tally_cell){ 1, value.number });
}

static void latency_add(struct aggregate *aggregate, const char *label, const struct event *end,
			const struct buffer *packed, uint64_t ns)
{
	sample_add(aggregate, packed, (struct value){ VALUE_UNSIGNED, ns });
	aggregate->pairs++;
	if (!aggregate->request->over_ns || ns < aggregate->request->over_ns)
		return;
	if (aggregate->slow_take)
		aggregate->slow_take(aggregate, label, end, ns);
	else
		slow_line_add(aggregate, label, end, cursor_over(packed->data, packed->length), ns);
	if (++aggregate->slow_count == aggregate->request->slow_limit)
		aggregate->printer.consumer.is_done = true;
}

static void held_pair_add(struct aggregate *aggregate, struct held_pair *held)
{
	if (held->is_held)
		latency_add(aggregate, held->label, &held->end, &held->columns, held->ns);
	held->is_held = false;
}

void samples_release_held(struct aggregate *aggregate, uint64_t ts)
{
	vector_each(pairing, &aggregate->pairings)
		vector_each(held, &(*pairing)->held)
			if ((*held)->end.ts < ts)
				held_pair_add(aggregate, *held);
}

static void pair_hold(struct aggregate *aggregate, const struct feed *feed,
		      const struct start *start, const struct event *end)
{
	struct held_pair *held = pairing_held(aggregate->arena, feed->pairing, end);

	*held = (struct held_pair){ true, start->label, *end, .columns = held->columns,
				    end->ts - start->ts };
	held->end.comm = strncpy(held->comm, end->comm, COMM_LENGTH_MAX);
	held->end.data = NULL;
	held->columns.length = 0;
	columns_pack(aggregate, feed, end, start, &held->columns);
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
		if (value.kind == VALUE_TEXT || value.kind == VALUE_ADDRESS)
			value.notation = (struct notation){ 0 };
		else
			value = (struct value){ .number = value_meant(value).number };
		key_value_add(key, &value);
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

	if (feed->pairing)
		feed->pairing->read_starts++;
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
	if (!feed->pairing)
		aggregate->starts += is_wanted;
}

static void end_take(struct aggregate *aggregate, const struct feed *feed,
		     const struct event *event, const struct buffer *key, bool is_wanted)
{
	struct start **slot = dict_find(&aggregate->open, key->data, key->length);
	auto_free struct start *start = slot ? start_pop(aggregate, slot) : NULL;
	auto_buffer struct buffer packed = { 0 };

	if (!start || !start->is_wanted || !is_wanted || event->ts < start->ts)
		return;
	if (feed->pairing) {
		pair_hold(aggregate, feed, start, event);
		return;
	}
	columns_pack(aggregate, feed, event, start, &packed);
	latency_add(aggregate, start->label, event, &packed, event->ts - start->ts);
}

static void feed_take(struct aggregate *aggregate, const struct feed *feed,
		      const struct event *event)
{
	bool is_wanted = !feed->filter || filter_accepts(feed->filter, event);
	auto_buffer struct buffer packed = { 0 }, scratch = { 0 };
	struct value value = { 0 };

	if (feed->pairing && feed->role == ROLE_END)
		held_pair_add(aggregate, pairing_held(aggregate->arena, feed->pairing, event));
	if (!is_wanted && !feed->nests)
		return;
	if (feed->tests_subject && !subject_is_followed(aggregate, feed, event))
		return;
	if (feed->role == ROLE_SAMPLE) {
		columns_pack(aggregate, feed, event, NULL, &packed);
		if (aggregate->value.label)
			value = value_meant(
				slot_value(aggregate, feed, &feed->value, event, &scratch));
		sample_add(aggregate, &packed, value);
	} else if (!pair_key_make(aggregate, feed, event, &packed)) {
		aggregate->unreadable++;
	} else if (feed->role == ROLE_START) {
		start_take(aggregate, feed, event, &packed, is_wanted);
	} else {
		end_take(aggregate, feed, event, &packed, is_wanted);
	}
}

static void synthetic_take(struct aggregate *aggregate, const struct kernel_table *table,
			   const struct event *event)
{
	uint64_t ns = field_number(event->type->fields.items, event) - aggregate_bias(aggregate);
	uint64_t over = aggregate->request->over_ns;
	struct pairing *pairing = table->feed->pairing;
	struct held_pair *held = pairing_held(aggregate->arena, pairing, event);
	struct value values[COLUMN_LIMIT];
	auto_buffer struct buffer packed = { 0 };

	pairing->read_starts -= held->is_held;
	held->is_held = false;
	/* A shared pairing records those too that the table has counted. */
	if (pairing->is_shared && (!over || ns < over) &&
	    !kernel_event_has_diverted_text(aggregate, table, event))
		return;
	kernel_event_values(aggregate, table, event, values);
	for (size_t i = 0; i < aggregate->columns.count; i++)
		key_value_add(&packed, &values[i]);
	latency_add(aggregate, table->feed->label, event, &packed, ns);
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
