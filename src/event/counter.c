#include "ftctl/event/counter.h"

static void counter_prepare(struct consumer *consumer, struct event_type *type)
{
}

static struct error *counter_event(struct consumer *consumer, const struct event *event)
{
	consumer->shown++;
	return NULL;
}

static struct error *counter_lost(struct consumer *consumer, int cpu, int64_t count)
{
	return NULL;
}

static struct error *counter_flush(struct consumer *consumer)
{
	return NULL;
}

static struct error *counter_finish(struct consumer *consumer, struct losses *losses)
{
	return NULL;
}

void counter_start(struct consumer *consumer)
{
	*consumer = (struct consumer){ counter_prepare, counter_event, counter_lost, counter_flush,
				       counter_finish };
}
