/* Gives events their kernel and user stacks, with names. */
#pragma once

#include "ftctl/event/consumer.h"
#include "ftctl/probe/context.h"

struct stacks {
	struct arena *arena;
	bool kernel, user; /* which are wanted */
	struct kallsyms *kallsyms;
	struct user_names *names; /* set by the functions below */
};

/*
 * Has an instance of a capture record them. `every_task` says that any process may be traced, and
 * else it is the one of `context`, if any, or a command. `notes`, if it is not NULL, gets the user
 * frames' names for a recording.
 */
struct error *stacks_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
			  const char *instance, bool every_task, struct buffer *notes);
/* Only the part of that which stacks_name_address() needs. */
void stacks_names_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
		       bool every_task);
/* Wants what a recording's notes say that it has, and takes the names from them. */
void stacks_from_notes(struct stacks *stacks, struct cursor notes);

/* Puts the stage that joins events and stacks in front of the consumer, if any are wanted. */
void stacks_join(const struct stacks *stacks, struct consumer **consumer);

/* Names an address in a task's program. It leaves the frame alone if it cannot. */
void stacks_name_address(const struct stacks *stacks, const struct event *event,
			 struct frame *frame);
