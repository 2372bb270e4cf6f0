/*
 * A system call's wrapper takes only the saved registers. The call's tracepoint has the names of
 * its arguments. A 32-bit program comes through wrappers of its own, with other registers, and no
 * tracepoint sees it. So `filename` is
 *
 *   +104($arg1)   in __x64_sys_openat
 *   +88($arg1)    in __ia32_compat_sys_openat
 */
#pragma once

#include "ftctl/probe/target.h"

/* Gives a wrapper's site the call's arguments. False if they are not known, or it is no wrapper. */
bool syscall_wrapper_describe(struct probe_context *context, const char *name, struct site *site);
/* Call for each function that is probed: see context_misses_compat_calls(). */
void syscall_wrapper_note(struct probe_context *context, const char *name);
