/* A consumer that passes on only some events. */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/event/catalog.h"
#include "ftctl/event/consumer.h"
#include "ftctl/event/filter.h"
#include "ftctl/event/stage.h"

/* An empty list, a NULL filter and an `until` of 0 let everything pass. */
struct selection {
	struct stage stage;
	struct arena *arena;
	string_list events; /* "[SYSTEM:]NAME [if FILTER]", with globs */
			    /* Needed with those: turns a NAME such as "k:vfs_read" into a label. */
	const char *(*label_of)(struct arena *arena, const char *name);
	const char *filter;
	int_list tids, cpus;
	string_list cgroups; /* by their paths; those below them pass too */
	uint64_t from, until;
	struct selection_state *state;
};

/* Puts it in front of the consumer, unless everything passes. */
struct error *selection_start(struct selection *selection, struct consumer **consumer);
/* Afterwards: fails if an event's name matched nothing, or no chosen event has a filter's field. */
struct error *selection_check(const struct selection *selection);
