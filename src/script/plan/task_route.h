/* How a chain reaches the current task. */
#pragma once

#include "outlets.h"

/* What a trigger passes in the field "task". */
const char *task_value(struct planner *planner, const struct hook *hook);
/* The task's address, from the fetch of that field. */
struct fetch task_fetch(const struct planner *planner, struct fetch passed);
/*
 * Gives the outlet its entrance: its source, or if a trigger cannot find the task, an event with
 * the same `fields` that leads there.
 */
struct error *task_entrance_plan(struct planner *planner, const struct wish *wish,
				 const char *fields, struct outlet *outlet);
