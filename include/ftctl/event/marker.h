/*
 * The marks that Android's atrace, and programs that follow it, write to trace_marker:
 *
 *   B|800|draw         the thread begins a slice; 800 is its process
 *   E|800              it ends its innermost one; also E. E|800|draw says which one
 *   C|800|queued|3     the process's counter has that value
 *   S|800|load|7       the process starts a slice that any thread may finish, known by 7
 *   F|800|load|7       and finishes it
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/event/event.h"

struct marker_mark {
	char kind;	   /* one of those letters */
	int pid;	   /* 0 if it has none */
	const char *name;  /* "" for an E that has none */
	const char *value; /* of C, S and F: a decimal number; for C, perhaps with a fraction */
};

/* In a line of ftrace's text from the event's name on: the text that looks like a mark; or NULL. */
const char *marker_line_find(const char *line);
/* Whether events of that type can be marks. */
bool marker_type_fits(const struct event_type *type);
/* For an event of such a type. The mark's texts lie in `room`. */
bool marker_mark_read(const struct event *event, struct buffer *room, struct marker_mark *mark);
