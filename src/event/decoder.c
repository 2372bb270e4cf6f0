#include "ftctl/event/decoder.h"

#include "ftctl/event/filter.h"
#include "ftctl/event/value.h"

void decoder_start(struct arena *arena, struct decoder *decoder)
{
	decoder->types = arena_alloc(arena, EVENT_ID_COUNT * sizeof(struct event_type *));
}

void decoder_type_add(struct decoder *decoder, struct event_type *type)
{
	decoder->types[type->id % EVENT_ID_COUNT] = type;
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

static struct event_type *type_of(struct decoder *decoder, const struct record *record)
{
	unsigned int id;

	if (record->size < EVENT_HEADER_SIZE)
		return NULL;
	id = bytes_number(record->data, 2);
	if (!decoder->types[id] && decoder->type_find) {
		struct event_type *type = decoder->type_find(decoder, id);

		if (type)
			decoder_type_add(decoder, type);
	}
	return decoder->types[id];
}

/* Its flags are not the task's: all ones, or on 5.10 "interrupts are off". Its site tells then. */
static bool is_of_uprobe(const struct event *event)
{
	if (event->flags == EVENT_FLAGS_OF_UPROBE)
		return true;
	return event->flags && event->type->site && event->type->site->size == 8 &&
	       (int64_t)field_number(event->type->site, event) > 0;
}

struct error *decoder_pass(struct decoder *decoder, const struct record *record, int cpu)
{
	struct event_type *type = type_of(decoder, record);
	char comm[COMM_LENGTH_MAX + 1] = "";
	struct event event;

	if (record->lost)
		TRY(decoder->consumer->lost(decoder->consumer, cpu, record->lost));
	if (!type) {
		decoder->unreadable++;
		return NULL;
	}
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
				.instance = decoder->instance };
	if (is_of_uprobe(&event))
		event.flags = event.preempt_count = 0;
	if (type->comm) {
		struct value name = field_value(type->comm, &event);

		if (name.kind == VALUE_TEXT)
			memcpy(comm, name.text, MIN(name.length, COMM_LENGTH_MAX));
	} else {
		event.comm = decoder->comm_find(decoder, event.tid);
	}
	if (type->view && type->view->recheck && !filter_accepts(type->view->recheck, &event))
		return NULL;
	if (record->ts < decoder->last_ts)
		decoder->late++;
	else
		decoder->last_ts = record->ts;
	type->count++;
	return decoder->consumer->event(decoder->consumer, &event);
}
