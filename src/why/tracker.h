/*
 * Follows the calls of each task, and turns those that fail into failures with their chains. An
 * interrupt counts as a task of its own, so what it calls is never part of the call that it landed
 * on.
 *
 * A ring says that it has lost records only with the first one after them. By then the task may
 * have ended its call on another CPU. So a failure waits until all that was recorded by the time it
 * was found has been read, and loses its chain if a gap turns up.
 */
#pragma once

#include "chain.h"
#include "ftctl/base/dict.h"
#include "results.h"
#include "roots.h"

struct failure {
	struct arena *arena; /* its own */
	const struct root *root;
	struct event *entry; /* NULL if it was not seen */
	struct event *exit;
	int error;
	struct chain chain;
	bool came_early; /* before the probes that will explain its like */
	uint64_t found_at;
	struct failure *next;
};

/* Call tracker_start(), and set the members up to `stops` before the first event. */
struct tracker {
	struct arena *arena;
	root_list roots;
	struct results *results;
	int_list errors, cpus;	/* that count; none for all */
	probe_event_list stops; /* after which recording may start again */

	uint64_t calls;	   /* that ended and passed the filter */
	uint64_t unchosen; /* failures with other errors */
	uint64_t unpaired; /* failures whose filter could not be tested, for want of their entry */
	uint64_t armed_at; /* when the latest return probes were in place; UINT64_MAX until then */

	struct map roles; /* of event types, by their address */
	struct dict tracks;
	VECTOR(uint64_t) graph_times; /* of each CPU's latest record */
	struct failure *first, **last;
};

void tracker_start(struct tracker *tracker);
void tracker_prepare(struct tracker *tracker, const struct event_type *type);
void tracker_event(struct tracker *tracker, const struct event *event);
void tracker_lost(struct tracker *tracker, int cpu);
/* The oldest failure that was found by that time, or NULL. The caller frees its arena. */
struct failure *tracker_take(struct tracker *tracker, uint64_t time);
