/* The events that change a task's uid or cgroup, for the task log: see request/task_table.h. */
#pragma once

#include "ftctl/capture/capture.h"
#include "ftctl/capture/task_change.h"
#include "ftctl/request/task_table.h"

struct task_events;

/* What the plan needs, and for a recording also what can be had at little cost. */
unsigned int task_facts_choose(const struct capture *capture, const struct plan *plan);

/* Has `log`, a plan with one buffer, record what the table needs. */
struct error *task_events_plan(struct catalog *catalog, const struct plan *plan,
			       struct task_table *table, struct plan *log,
			       struct task_events **events);
/*
 * Call for each record of that buffer, births included. Returns whether it changes a uid or a
 * cgroup, and then fills `change`.
 */
bool task_events_read(struct task_events *events, unsigned int id, const struct event *record,
		      struct task_change *change);
