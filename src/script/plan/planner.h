/* What the files of this folder share. */
#pragma once

#include "ftctl/event/annotation.h"
#include "ftctl/request/task.h"
#include "script/model/summing.h"

struct main_event;

struct planner {
	struct script *script;
	struct probe_context *context;
	struct plan *plan;
	struct arena *arena;
	const char *stacks_instance;
	struct map saved_tables;	   /* by instance and map */
	struct map table_names;		   /* of the sums: their events and filters */
	struct map shared;		   /* fetch events, by all that they read and do */
	VECTOR(struct main_event *) mains; /* of the hooks that the kernel may run */
	struct task_route task_route;
	bool has_task_route;
};

/* An event that gets triggers, and what the hook's cells are called in it. */
struct trigger_event {
	struct event_use use;
	const char *names[CELL_LIMIT + 1];
};

/* The event that a hook's probe stands for: its own, unless it is that of a raw tracepoint. */
static inline struct event_name hook_event(const struct hook *hook, struct event_name own)
{
	return hook->raw_event.name ? hook->raw_event : own;
}

/* The event that has all cells of some hooks. It is armed once all hooks are planned. */
struct main_event {
	struct fetch_event *fetcher;
	struct trigger_event event;
	struct probe_event planned;
	const char *obstacle; /* why no trigger can rely on its fields; or NULL */
	const char *failed;   /* the filter for hits with a failed read; or NULL */
};

/* The cell's name in a trigger; or NULL if the event lacks it. */
static inline const char *cell_trigger_name(const struct trigger_event *event,
					    const struct cell *cell)
{
	static const char *const common[] = {
		[CELL_TID] = "common_pid", [CELL_CPU] = "common_cpu", [CELL_COMM] = ANNOTATION_COMM
	};

	if (event->names[cell->index] || cell->kind > CELL_COMM)
		return event->names[cell->index];
	return common[cell->kind];
}
