/*
 * Turns a script's predicates into filters for the kernel, so that fewer events reach the reader.
 * The evaluator still tests the whole predicate, so a part that the kernel cannot test exactly is
 * left out: `/arg2 > 100 && @seen[tid]/` becomes `c0 > 100`, and with `||` no filter at all.
 */
#pragma once

#include "script/model/model.h"

/* The cell that the node is, if the kernel always has its true value; or NULL. */
struct cell *node_kernel_cell(const struct node *node);

/*
 * A kernel filter that passes at least what one of the hook's predicates does; or NULL. `names` has
 * each cell's name in the event, or NULL where it lacks one. `is_exact` says that it passes no
 * more.
 */
const char *predicates_push(struct arena *arena, const struct hook *hook, const char *const *names,
			    bool *is_exact);
