/* Plans the events that the reader gets. */
#pragma once

#include "ftctl/probe/target.h"
#include "model.h"

#define HOOK_LABEL "hook"

struct planner {
	struct script *script;
	struct probe_context *context;
	struct plan *plan;
	struct arena *arena;
	const char *stacks_instance, *tasks_instance;
	struct map shared; /* outlets, by all that they read and do */
	/* How to find the current task: at this offset from its CPU's entry in that array; or else
	 * by its name. */
	bool has_route;
	uint64_t cpu_offsets, task_offset;
};

/* What one event gives. A cell that it lacks has a NULL place. */
struct wish {
	struct hook *hook;
	struct target *target;
	struct place *places[CELL_LIMIT + 1]; /* by cell, for each site */
	bool is_main, has_hook_field;
};

/* Gives a place to each load whose parent has one, and which is read through that map or through
 * none. */
void wish_loads_add(struct arena *arena, struct wish *wish, const struct script_map *map);
/* A text that is the same for wishes which one event can serve. */
const char *wish_describe(struct planner *planner, const struct wish *wish);
/* Defines the event if it must, and arms it. */
struct error *outlet_plan(struct planner *planner, struct wish *wish, struct outlet **outlet);
/* Makes the outlet the one that has the wish's cells. Returns the hook's number there. */
size_t outlet_serve(struct planner *planner, struct outlet *outlet, const struct wish *wish);

/* The keys and size of a table that goes by the map's key, which has that name in its event. */
const char *saved_table(struct planner *planner, const struct script_map *map, const char *key);
