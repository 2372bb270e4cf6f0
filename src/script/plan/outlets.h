/* Plans the events that the reader gets. */
#pragma once

#include "ftctl/probe/target.h"
#include "script/model/model.h"

#define HOOK_LABEL "hook"

struct planner {
	struct script *script;
	struct probe_context *context;
	struct plan *plan;
	struct arena *arena;
	const char *stacks_instance;
	struct map side_instances; /* by purpose */
	struct map saved_tables;   /* by instance and map */
	struct map shared;	   /* outlets, by all that they read and do */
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

/* An event that gets triggers, and what the hook's cells are called in it. */
struct junction {
	struct event_name event;
	struct arming where;
	const char *filter;
	const char *names[CELL_LIMIT + 1];
};

/* The cell's name in a trigger; or NULL if the event lacks it. */
const char *junction_name(const struct junction *junction, const struct cell *cell);
/*
 * An instance for events that only have triggers. Those that fire within one another need one
 * each, as the kernel allows only so many open events in one buffer.
 */
struct arming side_arming(struct planner *planner, const char *purpose);
/* "u32", "string"; NULL for a root, whose place has its type. */
const char *cell_fetch_type(struct arena *arena, const struct cell *cell);

/* Gives a place to each load whose parent has one; in a main wish, also to those with no parent. */
void wish_loads_add(struct arena *arena, struct wish *wish);
/* A text that is the same for wishes which one event can serve. */
const char *wish_describe(struct planner *planner, const struct wish *wish);
/* Defines the event if it must, and arms it. */
struct error *outlet_plan(struct planner *planner, struct wish *wish, struct outlet **outlet);
/* Makes the outlet the one that has the wish's cells. Returns the hook's number there. */
size_t outlet_serve(struct planner *planner, struct outlet *outlet, const struct wish *wish);
