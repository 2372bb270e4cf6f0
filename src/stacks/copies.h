/* Unwinds the copies of stacks that copy_plan.h has the kernel make, as their records come. */
#pragma once

#include "noted_stacks.h"
#include "user_names.h"

/* What became of one copy. */
struct copied {
	struct copied *next;
	uint64_t ts;
	uint64_t context; /* see event_context() */
	int tid;
	bool is_late; /* it follows its event's own stack records */
	uint64_t pc;
	struct stack stack;
	uint64_t noted; /* for a recording, in place of the stack's frames: their number in its
			   notes */
};

struct copies;

/* `noted` is NULL unless a recording is made. No more than `limit` results wait to be taken. */
struct copies *copies_new(struct arena *arena, struct user_names *spaces,
			  struct noted_stacks *noted, uint64_t limit);
/* False if the record is no part of a copy. */
bool copies_take(struct copies *copies, const struct event *record);
/* For when some records were lost. */
void copies_forget(struct copies *copies);

/* The oldest result, unless it is later than `ts`; or NULL. */
struct copied *copied_next(struct copies *copies, uint64_t ts);
void copied_free(struct copied *copied);
