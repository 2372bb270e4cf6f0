/* Turns records into events for a consumer, wherever the records come from. */
#pragma once

#include "ftctl/event/consumer.h"
#include "ftctl/event/merge.h"

#define EVENT_ID_COUNT 65536

struct decoder {
	struct consumer *consumer;

	/* Asked about an id that `types` lacks. It may be NULL, and may return NULL. */
	struct event_type *(*type_find)(struct decoder *self, unsigned int id);
	/* The name of a task, for events that do not carry it. */
	const char *(*comm_find)(struct decoder *self, int tid);

	/* The facts of a task, of those in `task_facts`. It is not called while that is 0. */
	struct task_facts (*task_find)(struct decoder *self, int tid);
	unsigned int task_facts;
	/* Whether an event is wanted at all. It may be NULL. */
	bool (*admits)(struct decoder *self, const struct event *event);

	/* For the events that follow; see struct event. */
	const char *instance;
	bool is_in_ticks;

	const char *buffer; /* the instance that a live record is from */

	struct arena *arena;
	struct assembler *assembler; /* or NULL */
	struct event_type **types;   /* by id */
	uint64_t last_ts;
	uint64_t late;
	uint64_t unreadable; /* records of no known type */
};

void decoder_start(struct arena *arena, struct decoder *decoder);
/* Makes a type known, and has the consumer prepare for it. */
void decoder_type_add(struct decoder *decoder, struct event_type *type);
/* NULL if records with that id cannot be read. */
struct event_type *decoder_type_of(struct decoder *decoder, unsigned int id);
/* Passes on the record, and before it the loss that it follows. */
struct error *decoder_pass(struct decoder *decoder, const struct record *record, int cpu);

/* Maps each thread in the text of saved_cmdlines to its name, which stays within the text. */
void task_names_parse(struct arena *arena, char *text, struct map *names);

static inline bool decoder_is_done(const struct decoder *decoder)
{
	return consumer_is_done(decoder->consumer);
}
