/*
 * The kernel's own copy of the pointers in a map, so that a later probe can read through them. It
 * is a pair (request/pair.h) whose start is a synthetic event, so that any probe can store. For
 * `@p[tid] = args.filename` at an entry, and `str(@p[tid])` at the exit:
 *
 *   entry   fires save1 with the key and the pointer
 *   save1   hist:keys=key-key/8192*8192:v2=pointer
 *   exit    hist:keys=common_pid-common_pid/8192*8192:onmatch(synthetic.save1).trace(read3,$v2,...)
 *   read3   has an eprobe, which reads the string
 */
#pragma once

#include "planner.h"

/* Gives each map whose pointers are followed the synthetic event that stores one. */
void save_events_plan(struct planner *planner);
/* Makes the event store what the hook assigns to such maps. */
struct error *saves_plan(struct planner *planner, const struct hook *hook,
			 const struct trigger_event *event);
/* The first fields of a synthetic event that takes one of the map's pointers, as "pointer". */
struct relayed recall_start(struct planner *planner, const struct script_map *map);
/* Makes the event look the pointer up, and fire `target`. If there is none, nothing is fired. */
void recall_trigger_plan(struct planner *planner, const struct cell *saved,
			 const struct trigger_event *event, const struct synthetic *target,
			 string_list values);
