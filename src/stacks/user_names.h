/* Where the names of user frames come from. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/cursor.h"
#include "ftctl/event/event.h"

#define NOTE_STACKS "stacks"

struct user_names {
	/* These two may be NULL. The second gets the events that are internal. */
	void (*begin)(struct user_names *self);
	void (*observe)(struct user_names *self, const struct event *event);
	/* `returns_to` says that the address follows a call, which may be a function's last. */
	void (*name)(struct user_names *self, const struct event *event, bool returns_to,
		     struct frame *frame);
};

/* Gives what `names` gives, and adds it to the notes. */
struct user_names *noting_names_new(struct arena *arena, struct user_names *names,
				    struct buffer *notes);
