/* The variables and functions that scripts have. Each group's file has both their checks and their
 * work. */
#pragma once

#include <string.h>

#include "script/check/check.h"
#include "script/eval/machine.h"
#include "script/model/builtin.h"

/* Each list ends with a NULL name. */
extern const struct builtin context_builtins[];
extern const struct builtin stack_builtins[];
extern const struct builtin map_builtins[];
extern const struct builtin memory_builtins[];
extern const struct builtin output_builtins[];
extern const struct builtin text_builtins[];

const struct builtin *builtin_find(const char *name);
/* For a NODE_NAME or a NODE_CALL. */
struct error *builtin_check(struct checker *checker, struct node *node);

/* Takes a histogram's buckets from a call of hist() or lhist(), unless they differ from the map's.
 */
struct error *buckets_agree(struct checker *checker, struct script_map *map,
			    const struct node *call);

static inline struct datum argument_run(struct machine *machine, const struct node *call,
					size_t index)
{
	return index < call->children.count ? node_run(machine, child_of(call, index))
					    : datum_number(0);
}

static inline struct datum text_keep(struct machine *machine, const char *text)
{
	return datum_keep(machine, text, strlen(text));
}
