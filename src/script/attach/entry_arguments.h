/*
 * Gives a block at a function's return the arguments that it was called with.
 *
 * On 6.1 a kretprobe cannot fetch them. So a block at the entry saves each in a hidden map. The key
 * is the thread and the stack pointer, which tells recursive calls apart. On x86-64 the return has
 * popped 8 bytes:
 *
 * 	fexit:vfs_read { print(args.count) }
 *
 * 	kprobe:vfs_read { @count[tid, reg("sp") + 8] = args.count }
 * 	fexit:vfs_read { print(@count[tid, reg("sp") + 0]) }
 *
 * The second gets an epilogue, which deletes that entry.
 */
#pragma once

#include "script/syntax/ast.h"

/* Rewrites `block`, and fills in `saver`. Returns false if the block uses no argument. */
bool arguments_save(struct program *program, const char *function, struct probe_block *block,
		    struct probe_block *saver);
