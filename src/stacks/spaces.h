/*
 * The address space of each process: which code it has mapped where. A process may be gone when its
 * events are read, so /proc only gives the start, and events tell of each change.
 */
#pragma once

#include "ftctl/probe/context.h"
#include "ftctl/unwind/unwind.h"
#include "user_names.h"

/* The titles of those events, each with its fields. */
#define EVENT_MAPPING "mapping"	  /* see below */
#define EVENT_VDSO "vdso"	  /* its address and its size */
#define EVENT_NEW_TASK "new task" /* its thread and its process */
#define EVENT_EXIT "exit"
/* Where mappings cannot be followed, these two say at least which program a task runs. */
#define EVENT_EXEC "exec" /* its path */
#define EVENT_FORK "fork" /* the new thread */

/* The parts of the path follow, the file's own name first. */
enum mapping_field {
	MAPPING_START,
	MAPPING_END,
	MAPPING_PAGE,
	MAPPING_FILE,
	MAPPING_INODE,
	MAPPING_SIZE,
	MAPPING_NAME,
};

/* Which of those events are recorded. */
enum spaces_sight {
	SEES_MAPPINGS,
	SEES_EXECS,
	SEES_NOTHING
};

/* Has an instance record the first four. */
struct error *spaces_plan(struct probe_context *context, struct plan *plan, const char *instance);

/* The same with EVENT_EXEC, EVENT_FORK and EVENT_EXIT, which need none of the kernel's types. */
struct error *spaces_execs_plan(struct probe_context *context, struct plan *plan,
				const char *instance);

/* It starts with the context's processes, or for `every_task` with all. */
struct user_names *spaces_new(struct probe_context *context, bool every_task,
			      enum spaces_sight sight);
/* For when some of the events were lost. */
void spaces_forget(struct user_names *spaces);
/* The named frames of the event's task, with the inlined ones. They are from memory_new(). */
struct stack spaces_unwind(struct user_names *spaces, const struct event *event,
			   const struct stack_copy *copy);
