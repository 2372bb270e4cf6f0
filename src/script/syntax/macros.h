/*
 * Expands a script's macros and its unroll() loops, in the tree.
 *
 * Macros are hygienic: a macro's own variables get a number after a space, which no script can
 * write.
 *
 * 	macro twice(x) { $y = x; $y + x }
 * 	twice($y + 1)		becomes		{ "$y 1" = $y + 1; "$y 1" + ($y + 1) }
 */
#pragma once

#include "ast.h"

/* `parameters` are those of the command line, which an unroll() may count by. */
struct error *macros_expand(struct program *program, const string_list *parameters);
