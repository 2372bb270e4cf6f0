/* Where the names of user frames come from. */
#pragma once

#include <sys/types.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/dict.h"
#include "ftctl/event/event.h"

#define NOTE_STACKS "stacks"

struct user_names {
	/* These two may be NULL. The second gets the events that are internal. */
	void (*begin)(struct user_names *self, pid_t command_pid);
	void (*observe)(struct user_names *self, const struct event *event);
	/* `returns_to` says that the address follows a call, which may be a function's last. */
	void (*name)(struct user_names *self, const struct event *event, bool returns_to,
		     struct frame *frame);
	/* These belong to noted_names.c. */
	struct dict noted;    /* the newest note, by thread and address */
	struct buffer *notes; /* of the recording that is being made; or NULL */
};

/* Calls `name`, and adds a note if there are notes and the name is news. */
void user_frame_name(struct user_names *names, const struct event *event, bool returns_to,
		     struct frame *frame);
/* Sets up the table of notes. If `notes` is not NULL, each new name is added to it. */
void user_names_note(struct arena *arena, struct user_names *names, struct buffer *notes);
