/* The text of the kernel's triggers, and the trigger chains that features share. */
#pragma once

#include "ftctl/plan/plan.h"

/* The rows that the kernel allows a hist. */
#define TABLE_SIZE_MIN 128
#define TABLE_SIZE_MAX 131072

/* The kinds that a user can add. */
#define TRIGGER_KIND_NAMES                                                                         \
	"traceon traceoff stacktrace snapshot enable_event disable_event hist enable_hist "        \
	"disable_hist objtrace"

/* "traceon:5 if pid == 1" is the kind "traceon", the action "traceon:5" and a filter. */
struct trigger_text {
	const char *kind;
	const char *action;
	size_t filter_start; /* in the text; 0 if it has no filter */
};

struct trigger_text trigger_split(struct arena *arena, const char *text);
/* The lines of a trigger file, without its comments and without the state of each hist. */
string_list trigger_lines(struct arena *arena, const char *file_text);
/* The line that removes a trigger, given as it was written or as it is read back. */
const char *trigger_removal(struct arena *arena, const char *text);

/*
 * The start of a hist trigger that only passes an event on, for ":onmatch(...)" or variables to
 * follow. A hist stores what it passes in its table, so the key gives each CPU, and each level
 * of interrupt on it, a row of its own.
 */
const char *trigger_relay(struct arena *arena);
/*
 * The same, for a row in which one event leaves a variable for another. Its key leaves out the
 * flags that ask for a reschedule, which a timer or another CPU can set between the two.
 */
const char *trigger_shared_relay(struct arena *arena);
/* ":onmatch(MATCHED).trace(TARGET,PARAMETERS)" */
const char *trigger_emit(struct arena *arena, struct event_name matched, struct event_name target,
			 const char *parameters);

/*
 * A filter for the strings that must not be a table's key. A table's file is text, in which they
 * could pass for more, or would lose their last blanks.
 */
const char *filter_odd_text(struct arena *arena, const char *field);
/* `filter`, less what `unwanted` passes. Either may be NULL. */
const char *filter_without(struct arena *arena, const char *filter, const char *unwanted);
/* Each joins two filters in the kernel's syntax, either of which may be NULL for no condition. */
const char *filters_both(struct arena *arena, const char *first, const char *second);
const char *filters_either(struct arena *arena, const char *first, const char *second);

/* Has a hist count the event's hits, and returns its file. `variables` is "" or ":NAME=...". */
const char *plan_counter(struct plan *plan, struct arming where, struct event_name event,
			 const char *variables, const char *filter);
/* Makes an event, limited to the plan's tasks, switch the plan's recording on or off. */
void plan_switch(struct plan *plan, enum phase phase, struct event_name event, const char *filter,
		 bool on);
