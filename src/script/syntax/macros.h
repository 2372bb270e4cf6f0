/* Spells out a script's macros and its unroll() loops. */
#pragma once

#include "ast.h"

/* `parameters` are those of the command line, which an unroll() may count by. */
struct error *macros_expand(struct program *program, const string_list *parameters);
