/*
 * Turns a script's predicates into filters for the kernel, so that fewer events reach the reader.
 * The evaluator still tests the whole predicate, so a part that the kernel cannot test exactly is
 * left out: `/arg2 > 100 && @seen[tid]/` becomes `c0 > 100`, and with `||` no filter at all.
 */
#pragma once

#include "script/model/summing.h"

/* The cell that the node is, if the kernel always has its true value; or NULL. */
struct cell *node_kernel_cell(const struct node *node);
/* The one cell that the node is made from, though that read may fail; or NULL. */
struct cell *node_fetched_cell(const struct node *node);
/* The node within casts that change no value, and within those that change no truth. */
const struct node *node_uncast(const struct node *node);
const struct node *node_untest(const struct node *node);
bool node_is_call(const struct node *node, const char *name);
/* Whether the node itself, apart from its children, does more than to give a value. */
bool node_acts(const struct node *node);
/* Whether a cast from the second type to the first changes no value. */
bool type_holds(const struct value_type *wide, const struct value_type *narrow);

/*
 * A kernel filter that passes at least what one of the hook's predicates does; or NULL. `names` has
 * each cell's name in the event, or NULL where it lacks one.
 */
const char *predicates_push(struct arena *arena, const struct hook *hook, const char *const *names);
/*
 * A filter that passes exactly the hits for which the clauses hold, among those with no failed
 * read. False if there is none. With `are_wide`, each field has its cell's value as a u64.
 */
bool clauses_push(struct arena *arena, const clause_list *clauses, const char *const *names,
		  bool are_wide, const char **filter);
