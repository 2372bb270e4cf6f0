/*
 * Guesses which functions a system call's error may come through, for a command that gets no second
 * run on a kernel without fprobes. The kernel names most of them after the call:
 *
 *   setsockopt    __sys_setsockopt, sock_common_setsockopt, tcp_setsockopt, do_tcp_setsockopt, ...
 *
 * Others take a struct that only this work needs, such as the fs_context of a mount. A wrong guess
 * only costs a probe, and a missing one gives an unknown origin: the graph shows what really ran.
 */
#pragma once

#include "roots.h"

/* Adds at most `limit` functions that can fail, the likeliest first. */
void guesses_add(struct callees *callees, const struct root *root, size_t limit,
		 callee_list *functions);
