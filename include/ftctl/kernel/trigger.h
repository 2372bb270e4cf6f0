/* The text of triggers, as users type them and as tracefs lists them. */
#pragma once

#include "ftctl/base/vector.h"
#include "ftctl/event/catalog.h"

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
/*
 * The lines of a trigger file, without its comments and without the state of each hist. Where the
 * kernel lists a hist in a text that it would not take back, this gives one that it takes.
 */
string_list trigger_lines(struct arena *arena, const char *file_text);
/* The line that removes a trigger, given as it was written or as it is read back. */
const char *trigger_removal(struct arena *arena, const char *text);

/*
 * If a module is unloaded while one of its tracepoints has a trigger, the kernel warns, and keeps a
 * probe of freed memory. But a trigger that acts on an event holds that event's module. This gives
 * one for the event's own trigger file, with a count of 0 so that it never acts; or NULL if the
 * event is surely not a module's. It must come before the other triggers, and go after them.
 */
const char *trigger_module_hold(struct arena *arena, struct event_name event);
/* Whether a line of a trigger file is such a one. */
bool trigger_is_module_hold(const char *line);
