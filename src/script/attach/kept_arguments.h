/* Gives a block at a function's return the arguments that it was called with. */
#pragma once

#include "script/syntax/ast.h"

/*
 * If `block` uses `args`, changes it to read hidden maps, and makes a block for the entry that
 * fills them. Their key is the thread and the call's stack pointer.
 */
bool arguments_keep(struct program *program, const char *function, struct probe_block *block,
		    struct probe_block *keeper);
