/* Follows objects from function to function. docs/objtrace.md says how. */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/kernel/hist.h"
#include "ftctl/output/printer.h"
#include "ftctl/probe/arm.h"

#define MAX_OBJECTS_DEFAULT 4096
#define MAX_OBJECTS_MAX HIST_SIZE_MAX

struct objtrace_request {
	const char *source;
	string_list fields;
	string_list only, skip; /* globs for the functions that take the object */
	string_list at, until;	/* probes */
	uint64_t count;		/* of objects to pick up; 0 for all */
	uint64_t address;	/* of the one object to follow; or 0 */
	uint64_t max_objects;
	const char *chain_limit; /* why the reader must choose the objects; or NULL */

	/* Without a chain all must be recorded, so these choose only what is shown. */
	const char *start, *stop;
	bool ends_at_stop;
	int_list cpus; /* empty for all */
};

enum objtrace_view {
	VIEW_STEPS,
	VIEW_CHANGES,
	VIEW_PATHS
};

/* What the consumer must know about a plan. */
struct objtrace;

struct error *objtrace_plan(struct probe_context *context, struct plan *plan,
			    const struct objtrace_request *request, struct objtrace **objtrace);
/* The instance that records the steps. */
const char *objtrace_instance(const struct objtrace *objtrace);
/*
 * A printer that shows steps as `view` says, and other events as usual. `objtrace` is NULL when
 * the steps come from objtrace triggers.
 */
struct printer *objtrace_printer_new(struct arena *arena, const struct objtrace *objtrace,
				     enum objtrace_view view, struct reporter *reporter);

/*
 * After such a printer has read triggers that have no chain: disables the sources whose count is
 * used up, since only the reader has counted.
 */
void objtrace_counts_settle(struct printer *printer, struct plan *plan);

/* The trigger form: a whole chain that stays in tracefs, and shows as one trigger. */

struct error *objtrace_trigger_add(struct probe_context *context, struct plan *plan,
				   struct event_name event, const char *text);
/* If a line of a trigger file stands for an objtrace trigger: that as it was typed; else NULL. */
const char *objtrace_trigger_text(struct arena *arena, const char *line);
struct error *objtrace_trigger_remove(struct probe_context *context, struct plan *plan,
				      struct event_name event, const char *line);
/* Whether an event is a part of such a chain. */
bool objtrace_owns(struct event_name event);
/* How the names of such a trigger's own instances start. */
#define OBJTRACE_INSTANCE_PREFIX PLAN_GROUP "-objtrace-"
