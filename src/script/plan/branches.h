/*
 * A fetch starts at a field of its event. So what is read from a saved pointer, or from the sum of
 * two values, has a branch: a trigger passes that address to a synthetic event of its own, whose
 * eprobe gives a record just before the main one. For `*(arg0 + 8 * arg1)`:
 *
 *   e:G/fork   synthetic.read1 c0=$c0 i2=$c1       hist:...:v3=0+c0+i2*8:...trace(read2,$v3)
 *   e:G/branch synthetic.read2 c3=+0($c2):u64      is recorded
 *   e:G/main   synthetic.read1 ...                 is recorded after it
 *
 * The fork is an eprobe too, since an operand may itself have to be read from memory.
 *
 * A sum with a saved value forks from that value's branch, whose trigger passes the other operand
 * on.
 */
#pragma once

#include "events.h"

/* For an eprobe on a synthetic event that is yet to be made. */
struct fetches *synthetic_fetches_new(struct planner *planner, struct hook *hook);
/* A cell as an eprobe reads it from that field of a synthetic event. */
struct place *passed_place(struct arena *arena, const struct cell *cell, const char *name);
/*
 * Finds an event that has those fetches; or plans one on a new synthetic event with those fields,
 * and the branches that start from its cells.
 */
struct error *synthetic_event_plan(struct planner *planner, struct fetches *fetches,
				   synthetic_field_list fields, struct fetch_event **fetcher);
/* Plans the branches of the saved pointers whose keys a chain's first event has. */
struct error *base_branches_plan(struct planner *planner, struct hook *hook,
				 const struct trigger_event *base);
