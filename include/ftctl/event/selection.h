/* A consumer that passes on only some events. */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/event/catalog.h"
#include "ftctl/event/consumer.h"
#include "ftctl/event/filter.h"
#include "ftctl/event/stage.h"

/* Its ends belong to it, and an `until` of 0 is none. */
struct time_range {
	uint64_t from, until;
	const char *problem; /* why what the user wrote is no range in this unit; or NULL */
};

/* Empty lists, a NULL filter and ranges of zeros let everything pass. */
struct selection {
	struct stage stage;
	struct arena *arena;
	string_list events; /* "[SYSTEM:]NAME [if FILTER]", with globs */
			    /* Needed with those: turns a NAME such as "k:vfs_read" into a label. */
	const char *(*label_of)(struct arena *arena, const char *name);
	const char *filter;
	int_list tids, cpus;
	string_list cgroups;		/* by their paths; those below them pass too */
	struct time_range times, ticks; /* each event has one of the two units */
	const char *needs_times;	/* what fails at a chosen event that has ticks; or NULL */
	struct selection_state *state;
};

/* Sets both ranges from times as they are printed, "12.5" or "31007". Either may be NULL. */
struct error *selection_range_parse(struct selection *selection, const char *from,
				    const char *until);
/* Puts it in front of the consumer, unless everything passes. */
struct error *selection_start(struct selection *selection, struct consumer **consumer);
/* Afterwards: fails if an event's name matched nothing, or no chosen event has a filter's field. */
struct error *selection_check(const struct selection *selection);
