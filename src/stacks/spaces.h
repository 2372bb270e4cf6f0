/* Names and unwinds user frames, by the address space of their task. */
#pragma once

#include "ftctl/probe/context.h"
#include "space_table.h"

/* Has an instance record the first four events of space_table.h. */
struct error *spaces_plan(struct probe_context *context, struct plan *plan, const char *instance);

/* The same with EVENT_EXEC, EVENT_FORK and EVENT_EXIT, which need none of the kernel's types. */
struct error *spaces_execs_plan(struct probe_context *context, struct plan *plan,
				const char *instance);

/* It starts with the context's processes, or for `every_task` with all. */
struct user_names *spaces_new(struct probe_context *context, bool every_task,
			      enum spaces_sight sight);
/* The named frames of the event's task, with the inlined ones. They are from memory_new(). */
struct stack spaces_unwind(struct user_names *spaces, const struct event *event,
			   const struct stack_copy *copy);
