#include "ftctl/event/decoder.h"

#include "assembler.h"
#include "ftctl/base/text.h"
#include "ftctl/event/filter.h"
#include "ftctl/event/value.h"

void decoder_start(struct arena *arena, struct decoder *decoder)
{
	decoder->arena = arena;
	decoder->types = arena_alloc(arena, EVENT_ID_COUNT * sizeof(struct event_type *));
}

void decoder_type_add(struct decoder *decoder, struct event_type *type)
{
	type->task_facts = decoder->task_facts;
	if (type->assembly) {
		decoder->assembler = decoder->assembler ?: assembler_new(decoder->arena);
		assembler_type_add(decoder->assembler, type);
	} else {
		decoder->types[type->id % EVENT_ID_COUNT] = type;
	}
	decoder->consumer->prepare(decoder->consumer, type);
}

void task_names_parse(struct arena *arena, char *text, struct map *names)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		uint64_t tid = strtoull(line, &line, 10);

		if (*line == ' ')
			map_put_number(arena, names, tid, line + 1);
	}
}

struct event_type *decoder_type_of(struct decoder *decoder, unsigned int id)
{
	if (!decoder->types[id] && decoder->type_find) {
		struct event_type *type = decoder->type_find(decoder, id);

		if (type)
			decoder_type_add(decoder, type);
	}
	return decoder->types[id];
}

static struct event_type *type_of(struct decoder *decoder, const struct record *record)
{
	unsigned int id;

	if (record->size < EVENT_HEADER_SIZE)
		return NULL;
	id = bytes_number(record->data, 2);
	return decoder->types[id] ?: decoder_type_of(decoder, id);
}

/*
 * Its flags are not the task's: all ones, or on 5.10 "interrupts are off". Its site tells then,
 * except with 32 bits or on s390, where the kernel's own addresses are low too.
 */
static bool is_of_uprobe(const struct event *event)
{
	if (event->flags == EVENT_FLAGS_OF_UPROBE)
		return true;
	return event->flags && event->type->site && event->type->site->size == 8 &&
	       !event->type->model.is_big_endian &&
	       (int64_t)field_number(event->type->site, event) > 0;
}

static struct error *event_pass(struct decoder *decoder, struct event_type *type,
				const struct record *record, int cpu)
{
	char comm[COMM_LENGTH_MAX + 1] = "";
	struct event event;

	/* A record starts with its type's id in two bytes, the flags, the preempt count and the
	 * tid. */
	event = (struct event){ .ts = record->ts,
				.cpu = cpu,
				.tid = (int)bytes_number(record->data + 4, 4),
				.flags = record->data[2],
				.preempt_count = record->data[3],
				.comm = comm,
				.type = type,
				.data = record->data,
				.size = record->size,
				.is_in_ticks = decoder->is_in_ticks,
				.instance = decoder->instance };
	if (is_of_uprobe(&event))
		event.flags = event.preempt_count = 0;
	if (type->comm && type->comm->offset < event.size) {
		struct value name = field_value(type->comm, &event);

		if (name.kind == VALUE_TEXT)
			memcpy(comm, name.text, MIN(name.length, COMM_LENGTH_MAX));
	} else {
		event.comm = decoder->comm_find(decoder, event.tid);
	}
	if (decoder->task_facts)
		event.task = decoder->task_find(decoder, event.tid);
	if (decoder->admits && !decoder->admits(decoder, &event))
		return NULL;
	if (type->view && type->view->recheck && !filter_accepts(type->view->recheck, &event))
		return NULL;
	if (record->ts < decoder->last_ts)
		decoder->late++;
	else
		decoder->last_ts = record->ts;
	type->count++;
	return decoder->consumer->event(decoder->consumer, &event);
}

static bool is_recorded_here(const struct decoder *decoder, const struct event_type *type)
{
	return !type->view || !type->view->instance ||
	       text_equal(type->view->instance, decoder->buffer ?: "");
}

/* One tracepoint can be a part of several events, and be wanted as it is too. */
static struct error *wholes_pass(struct decoder *decoder, struct event_type *own,
				 const whole_type_list *wholes, const struct record *record,
				 int cpu)
{
	if (own && is_recorded_here(decoder, own))
		TRY(event_pass(decoder, own, record, cpu));
	vector_each(type, wholes) {
		struct record whole;

		if (!is_recorded_here(decoder, *type) || decoder_is_done(decoder))
			continue;
		whole = assembler_build(decoder->assembler, *type, record, cpu);
		TRY(event_pass(decoder, *type, &whole, cpu));
	}
	return NULL;
}

struct error *decoder_pass(struct decoder *decoder, const struct record *record, int cpu)
{
	struct event_type *type = type_of(decoder, record);
	const whole_type_list *wholes = NULL;

	if (record->lost)
		TRY(decoder->consumer->lost(decoder->consumer, cpu, record->lost));
	if (decoder->assembler && record->lost)
		assembler_forget(decoder->assembler);
	if (decoder->assembler && record->size >= EVENT_HEADER_SIZE)
		wholes = assembler_take(decoder->assembler, record, cpu);
	if (wholes)
		return wholes_pass(decoder, type, wholes, record, cpu);
	if (type)
		return event_pass(decoder, type, record, cpu);
	decoder->unreadable++;
	return NULL;
}
