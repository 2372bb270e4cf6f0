/* The kernel's own copy of the pointers in a map, so that a later probe can read through them. */
#pragma once

#include "outlets.h"

/* Gives each map whose pointers are followed the synthetic event that stores one. */
void save_events_plan(struct planner *planner);
/* Makes the event store what the hook assigns to such maps. */
struct error *saves_plan(struct planner *planner, const struct hook *hook,
			 const struct junction *event);
/* The fields of a synthetic event that takes one of the map's pointers, as "pointer". */
const char *recall_fields(struct planner *planner, const struct script_map *map);
/* Makes the event look the pointer up, and fire `target`. If there is none, nothing is fired. */
void recall_trigger_plan(struct planner *planner, const struct cell *saved,
			 const struct junction *event, struct event_name target);
