/*
 * Links the returns of one call into the chain that its error came up through. From a function
 * that failed, the chain goes on into the last of its callees that returned the same error:
 *
 *   path_mount                -22    in the chain
 *     fs_context_for_mount    ok
 *     vfs_parse_fs_param      -22    in the chain
 *       security_parse_param  -519   handled: its caller returned another error
 *       shmem_parse_one       -22    the origin: none of its callees returned that
 *         logfc               void
 *           find_console      -22    handled: a void function passes nothing on
 *     put_fs_context          void   though the register still holds -22
 *
 * Where a callee may or may not have been the cause, the chain ends with a doubt, and names no
 * origin. Of the calls that one function makes to another only the last is kept, so a tree does not
 * grow with the time that a call takes.
 */
#pragma once

#include "callee.h"

/* The kernel's graph has 50 levels before Linux 6.10, and leaves out what is deeper. */
#define DEPTH_RECORDED 50

enum doubt {
	DOUBT_NONE,

	/* The origin is the chain's first function, or lies in one of the suspects: */
	DOUBT_UNWATCHED, /* their results are not known */
	DOUBT_RETRIED,	 /* it returned the error, but something else when it was called again */
	DOUBT_UNTYPED,	 /* it may be void, with the error left in the register */
	DOUBT_POINTER,	 /* it hands errors back through a parameter */
	DOUBT_DEEP,	 /* they were too deep to be recorded */

	/* There is no chain: */
	DOUBT_NO_START, /* the call's entry was not recorded */
	DOUBT_NO_GRAPH, /* its function was not seen to run */
	DOUBT_LOSS,
	DOUBT_COUNT,
};

struct chain {
	callee_list links; /* the innermost first */
	enum doubt doubt;
	callee_list suspects;
	callee_list
		unwatched; /* with DOUBT_UNWATCHED: whose results would settle it, with repeats */
};

struct call_tree;

struct call_tree *call_tree_new(void);
void call_tree_free(struct call_tree *tree);

void call_tree_enter(struct call_tree *tree, struct callee *callee, int depth);
void call_tree_leave(struct call_tree *tree, struct callee *callee, int depth);
/* What a function returned. Kernels record that just before it leaves, or just after. */
void call_tree_value(struct call_tree *tree, struct callee *callee, uint64_t value);

/* The chain of the function that last left at that depth, and that failed with `error`. */
struct chain call_tree_link(const struct call_tree *tree, struct arena *arena,
			    const struct callee *root, int depth, int error);
