/*
 * Settings of the top level that a capture borrows, where the kernel has no private ones. What they
 * were is noted in tracefs itself, as the fields of a synthetic event, so that they can be put back
 * after the capture is killed. Those notes outlive ftctl: never change their form.
 */
#pragma once

#include "ftctl/base/vector.h"

#define LOAN_EVENT_STEM "loan"
#define LOAN_GRAPH_LIST "set_graph_function"

struct loan {
	const char *file;
	/* A word; "" for a list that was empty; or "!PATTERN" for what is added to a shared list.
	 */
	const char *was;
};

typedef VECTOR(struct loan) loan_list;

/* The fields of the event that notes them. */
const char *loans_note(struct arena *arena, const loan_list *loans);
/* The other way round, from the event's definition. */
loan_list loans_from_note(struct arena *arena, const char *fields);
