/* What takes the events of a capture. It gets them in order of time, and cannot tell from where. */
#pragma once

#include "ftctl/event/event.h"
#include "ftctl/event/loss.h"

struct consumer {
	/* Called for the types that are known beforehand, so that slow set-up delays no event. */
	void (*prepare)(struct consumer *self, struct event_type *type);
	struct error *(*event)(struct consumer *self, const struct event *event);
	/* `count` is negative where only the place is known. */
	struct error *(*lost)(struct consumer *self, int cpu, int64_t count);
	/* No more events are waiting for now. */
	struct error *(*flush)(struct consumer *self);
	/* May add what the consumer itself lost. */
	struct error *(*finish)(struct consumer *self, struct losses *losses);

	/* Only a live capture calls these, and each may be NULL. Recording has begun: */
	struct error *(*begin)(struct consumer *self, uint64_t now);
	/* Every event up to that time has been passed: */
	struct error *(*advance)(struct consumer *self, uint64_t ts);
	/* Recording is about to stop: */
	struct error *(*halt)(struct consumer *self);
	/* Copies of stacks were lost, or else mappings. Only a plan with services needs this. */
	void (*service_lost)(struct consumer *self, bool were_copies);

	uint64_t shown;	  /* the events that count for -n and the summary */
	uint64_t limit;	  /* of those; 0 for none */
	uint64_t due;	  /* when it next needs `advance`; or 0 */
	bool is_patient;  /* it expects few events, and they can wait */
	bool needs_rerun; /* what it has armed since would tell more of the same command */
	bool is_done;
};

static inline bool consumer_is_done(const struct consumer *consumer)
{
	return consumer->is_done || (consumer->limit && consumer->shown >= consumer->limit);
}
