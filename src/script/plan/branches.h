/*
 * A fetch starts at a field of its event. So what is read from a saved pointer, or from the sum of
 * two values, has a branch: a trigger passes that address to a synthetic event of its own, whose
 * eprobe gives a record just before the main one.
 */
#pragma once

#include "outlets.h"

/* A wish for an eprobe on a synthetic event that is yet to be made. */
struct wish *synthetic_wish_new(struct planner *planner, struct hook *hook);
/* A cell as an eprobe reads it from that field of a synthetic event. */
struct place *passed_place(struct arena *arena, const struct cell *cell, const char *name);
/*
 * Finds an outlet that serves the wish; or plans one on a new synthetic event with those fields,
 * and the branches that start from the wish's cells.
 */
struct error *synthetic_outlet_plan(struct planner *planner, struct wish *wish, const char *fields,
				    struct outlet **outlet);
/* Plans the branches of the saved pointers whose keys a chain's first event has. */
struct error *base_branches_plan(struct planner *planner, struct hook *hook,
				 const struct junction *base);
