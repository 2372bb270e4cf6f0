/* The variables and functions that scripts have. Each group's file has both their checks and their
 * work. */
#pragma once

#include <string.h>

#include "ast.h"
#include "check.h"
#include "ftctl/base/error.h"
#include "machine.h"
#include "model.h"

struct builtin {
	const char *name;
	/*
	 * A letter for each argument: i an integer, I a constant one, s a string, S a constant one,
	 * v any value, m a whole map, and _ what only `check` looks at. Those after a '?' may be
	 * left out, and a '.' repeats the last. NULL for a variable, which needs no brackets.
	 */
	const char *arguments;
	enum kind gives;
	struct error *(*check)(struct checker *checker, struct node *node); /* may be NULL */
	/* NULL if `check` always turns the node into another. */
	struct datum (*run)(struct machine *machine, const struct node *node);
	const char *detail; /* for `check` */
};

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
