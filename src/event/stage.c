#include "ftctl/event/stage.h"

static struct consumer *next_of(struct consumer *consumer)
{
	return container_of(consumer, struct stage, consumer)->next;
}

static struct error *state_copy(struct consumer *consumer, struct error *error)
{
	const struct consumer *next = next_of(consumer);

	consumer->shown = next->shown;
	consumer->due = next->due;
	consumer->is_done = next->is_done;
	return error;
}

void stage_prepare(struct consumer *consumer, struct event_type *type)
{
	next_of(consumer)->prepare(next_of(consumer), type);
}

struct error *stage_event(struct consumer *consumer, const struct event *event)
{
	struct consumer *next = next_of(consumer);

	next->limit = consumer->limit;
	return consumer_is_done(consumer) ? NULL : state_copy(consumer, next->event(next, event));
}

struct error *stage_lost(struct consumer *consumer, int cpu, int64_t count)
{
	return next_of(consumer)->lost(next_of(consumer), cpu, count);
}

static struct error *stage_flush(struct consumer *consumer)
{
	return next_of(consumer)->flush(next_of(consumer));
}

struct error *stage_finish(struct consumer *consumer, struct losses *losses)
{
	return state_copy(consumer, next_of(consumer)->finish(next_of(consumer), losses));
}

struct error *stage_begin(struct consumer *consumer, uint64_t now)
{
	struct consumer *next = next_of(consumer);

	return next->begin ? state_copy(consumer, next->begin(next, now)) : NULL;
}

struct error *stage_advance(struct consumer *consumer, uint64_t ts)
{
	struct consumer *next = next_of(consumer);

	return next->advance ? state_copy(consumer, next->advance(next, ts)) : NULL;
}

static struct error *stage_halt(struct consumer *consumer)
{
	struct consumer *next = next_of(consumer);

	return next->halt ? next->halt(next) : NULL;
}

void stage_start(struct stage *stage, struct consumer *next)
{
	*stage = (struct stage){ { stage_prepare, stage_event, stage_lost, stage_flush,
				   stage_finish, stage_begin, stage_advance, stage_halt },
				 next };
}
