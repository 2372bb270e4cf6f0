/* Plans the events that fetch a hook's cells, and that the reader gets. */
#pragma once

#include "planner.h"

/* What one event is to fetch. A cell that it lacks has a NULL place. */
struct fetches {
	struct hook *hook;
	struct target *target;
	struct place *places[CELL_LIMIT + 1]; /* by cell, for each site */
	bool is_main, has_hook_field;
};

/* "u32", "string"; NULL for a root, whose place has its type. */
const char *cell_fetch_type(struct arena *arena, const struct cell *cell);

/* Whether the event can go on from that cell; for NULL, from a constant or from its own fields. */
bool fetches_lead_to(const struct fetches *fetches, const struct cell *start);
/* Adds each load whose parent is fetched; to a main event, also those with no parent. */
void fetches_loads_add(struct arena *arena, struct fetches *fetches);
/* A text that is the same for hooks which one event can serve. */
const char *fetches_describe(struct planner *planner, const struct fetches *fetches);
/* Defines the event if it must, and arms it. */
struct error *fetch_event_plan(struct planner *planner, struct fetches *fetches,
			       struct fetch_event **fetcher);
/* Makes it the event in which the reader finds those cells. Returns the hook's number there. */
size_t fetch_event_serve(struct planner *planner, struct fetch_event *fetcher,
			 const struct fetches *fetches);
