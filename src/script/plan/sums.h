/*
 * Plans the tables for the samples of an event. Each effect has its own, with its conditions as the
 * filter. The kernel's log2 rounds up, where hist() rounds down, so a second key is 1 for a power
 * of two: only those divide 2^63. For `kprobe:vfs_read { @[comm] = hist(arg2); }`, in short:
 *
 *   hist:keys=c0.log2,2^63/c0*c0/2^63,comm    if c0 < 2^63 && !(comm is odd)
 *   hist:keys=comm                            if c0 >= 2^63 && !(comm is odd)
 *   filter                                    comm is odd: see request/sum.h
 */
#pragma once

#include "planner.h"

/* Why this event's fields will not do for its hooks' tables; or NULL. */
const char *sums_obstacle(struct arena *arena, const struct main_event *main);
/* For a span those of the guarded effects, and for any other event the rest. */
void sums_plan(struct planner *planner, const struct main_event *main);
/* Notes a table for the reader. */
struct table *table_add(struct planner *planner, struct table table);
/* The event, narrowed to the hits that lead to the effect. */
struct event_use effect_use(struct arena *arena, const struct main_event *main,
			    const struct effect *effect);
/* A text that is the same for hooks whose tables can be one. */
const char *summing_describe(struct arena *arena, const struct hook *hook);
