/* Gives events their kernel and user stacks, with names. */
#pragma once

#include "ftctl/event/consumer.h"
#include "ftctl/probe/context.h"

/* How much of a user stack is copied. A plain kernel pays more for what it does not need. */
#define STACK_COPY_DEFAULT (32 << 10)
#define STACK_COPY_PLAIN_DEFAULT (8 << 10)
#define STACK_COPY_MAX (128 << 10)

struct stacks {
	struct arena *arena;
	bool kernel, user; /* which are wanted */
	struct kallsyms *kallsyms;
	const pid_t *command_pid; /* which is 0 until a command has been forked; or NULL */
	size_t copy_bytes;	  /* 0 for the default */
	uint64_t ring_bytes;	  /* of `record --ring`; or 0 */
	bool has_strangers;	  /* some events come in tasks that the capture is not limited to */
	bool consumer_counts_cuts; /* as it uses only some of the stacks */

	/* These are set by the functions below. */
	struct user_names *names;
	struct copies *copies;	    /* NULL unless user stacks are unwound now */
	struct noted_stacks *noted; /* of the recording that is made or read; or NULL */
	bool lacks_user_records;    /* the kernel cannot walk a user stack itself */
};

/*
 * Has an instance of a capture record them, for the events that the plan has. `every_task` says
 * that any process may be traced, and else it is those of `context`, or a command. `notes`, if it
 * is not NULL, gets the user frames for a recording.
 */
struct error *stacks_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
			  const char *instance, bool every_task, struct buffer *notes);
/* Only the part of that which stacks_name_address() needs. */
void stacks_names_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
		       bool every_task);
/*
 * Wants what a recording's notes say that it has, and takes the names from them. A frame that has
 * none there gets it from the same build of its file, in `sysroot` or on this machine. The last two
 * may be NULL.
 */
void stacks_from_notes(struct stacks *stacks, struct cursor notes, const char *sysroot,
		       struct reporter *reporter);
/* Whether they have such a frame. */
bool stacks_notes_have_files(struct arena *arena, struct cursor notes);

/* Puts the stage that joins events and stacks in front of the consumer, if any are wanted. */
void stacks_join(const struct stacks *stacks, struct consumer **consumer);

/* Names an address in a task's program. It leaves the frame alone if it cannot. */
void stacks_name_address(const struct stacks *stacks, const struct event *event,
			 struct frame *frame);
