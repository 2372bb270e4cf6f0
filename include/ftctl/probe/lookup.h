/* Asks a probe's kind what a spec stands for. */
#pragma once

#include "ftctl/probe/target.h"

/* A glob gives one target for each function, event or USDT probe that it matches. */
struct error *targets_resolve(struct probe_context *context, const struct probe_spec *spec,
			      target_list *targets);
/* Parses and resolves a probe that must stand for one event. */
struct error *target_resolve_one(struct probe_context *context, const char *text,
				 struct probe_spec *spec, struct target **target);
/*
 * Calls `take` for each target. Of what a glob matched, only some may have the fields: those for
 * which it fails are left out with a note, unless that is all of them.
 */
typedef struct error *(*target_taker)(void *state, const struct probe_spec *spec,
				      struct target *target);
struct error *targets_each(struct probe_context *context, const struct probe_spec *spec,
			   target_taker take, void *state);

struct listed_probe {
	const char *probe; /* "t:sched:sched_switch", "k:vfs_read" */
	const char *group; /* the subsystem, module, file or provider */
	const char *name;
	const char *kind; /* its kind's name */
};

typedef VECTOR(struct listed_probe) listed_probe_list;

/* The rest is for the kinds. Their operations get this, and add to one of its lists. */
struct lookup {
	struct arena *arena;
	struct probe_context *context;
	const struct probe_spec *spec;
	target_list targets;
	listed_probe_list listed;
};

/* Adds a target of the spec's kind, with no site yet. The next one that is added may move it. */
struct target *lookup_target_add(struct lookup *lookup, const char *name);
/* Gives it a site, with its variables, at each kernel function of that name; there may be none. */
struct error *lookup_kernel_sites_add(struct lookup *lookup, const char *name,
				      struct target *target);
/* Lists the probe PREFIX[FILE:]PLACE, with the spec's prefix and file. Repeats do no harm. */
void lookup_listed_add(struct lookup *lookup, const char *place, const char *group,
		       const char *name);
/* Makes an entry's site that of the return. `returns` is NULL if it is not known. */
void site_turn_to_return(struct arena *arena, struct site *site, const struct type *returns,
			 bool keeps_arguments);
