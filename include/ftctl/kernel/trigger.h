/* The text of triggers, as users type them and as tracefs lists them. */
#pragma once

#include "ftctl/base/vector.h"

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
