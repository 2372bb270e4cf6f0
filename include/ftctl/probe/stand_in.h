/*
 * What stands in for an eprobe on a kernel that has none. A system call's entry is probed at its
 * wrapper, which gets the saved registers. So 'syscall:openat filename:ustring' starts as
 *
 *   p:GROUP/NAME __x64_sys_openat filename=+u0(+104($arg1)):string _ftevent=\0:u8
 *
 * Any other tracepoint is recorded as it is, and a companion reads the rest: a kprobe that fires
 * just before it. The reader puts the two together, and tests the filter (event/assembler.h).
 *
 *   a system call's exit   a return probe on its wrapper
 *   another tracepoint     a probe on __traceiter_NAME, which has the tracepoint's arguments
 *   a uprobe               a probe on uprobe_notify_resume, for the task, which no uprobe can read
 *
 * A path can start at a tracepoint's field if an argument has its name: `skb` serves for `skbaddr`.
 */
#pragma once

#include "ftctl/probe/probe.h"

/* "openat", if the target is that call's event with the prefix "sys_enter_" or "sys_exit_"; or
 * NULL. */
const char *target_syscall(const struct target *target, const char *prefix);
/* The same for either end of the call. */
const char *target_syscall_name(const struct target *target);
/* The kernel function of the list above, for a tracepoint or a uprobe. */
const char *stand_in_function(struct arena *arena, const struct target *target);
bool function_takes_kprobe(struct probe_context *context, const char *name);
/* Whether the target can be given more than its own fields, by an eprobe or by a stand-in. */
bool target_takes_fetches(struct probe_context *context, const struct target *target);
/* Of two probes on the target, whether the one that was planned first also fires first. */
bool target_fires_in_order(struct probe_context *context, const struct target *target);
/* Where a field of a system call's entry is in the saved registers. False if it is not there. */
bool syscall_field_find(struct arena *arena, const struct event_type *entry, const char *name,
			struct fetch registers, struct fetch *fetch);
/* The same at the entry of the call's stand-in. */
bool syscall_field_at_entry(struct arena *arena, const struct event_type *entry, const char *name,
			    struct fetch *fetch);
