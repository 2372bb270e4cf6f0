/*
 * A probe cannot reach the current task or a saved pointer, nor add two values. A hook that needs
 * those is a chain: its probe only has a trigger, which passes the roots to a synthetic event, and
 * an eprobe on that reads. For `kprobe:vfs_read { printf("%d %d", pid, arg2); }`:
 *
 *   p:G/vfs_read vfs_read c0=$arg3          fires read1 with 0, the way to the task, and c0
 *   s:read1 u64 hook; u64 task; u64 c0
 *   e:G/read synthetic.read1 hook=$hook c0=$c0 c2=+2420(...$task...):u32
 *
 * Hooks that read the same share the last two, and "hook" tells them apart.
 */
#pragma once

#include "events.h"

/* The chain itself needs two of a trigger's variables. */
#define PASSED_LIMIT (HIST_VARIABLE_LIMIT - 2)

bool hook_needs_chain(const struct script *script, const struct hook *hook);
struct error *hook_chain_plan(struct planner *planner, struct hook *hook);
