/* A consumer in front of another one. */
#pragma once

#include "ftctl/event/consumer.h"

struct stage {
	struct consumer consumer;
	struct consumer *next;
};

/* Makes it pass every call on. The caller then replaces the calls that it has business with. */
void stage_start(struct stage *stage, struct consumer *next);

/* Each passes its call on. Once the consumer's limit is reached, events are dropped. */
void stage_prepare(struct consumer *consumer, struct event_type *type);
struct error *stage_event(struct consumer *consumer, const struct event *event);
struct error *stage_lost(struct consumer *consumer, int cpu, int64_t count);
struct error *stage_finish(struct consumer *consumer, struct losses *losses);
struct error *stage_begin(struct consumer *consumer, uint64_t now);
struct error *stage_advance(struct consumer *consumer, uint64_t ts);
