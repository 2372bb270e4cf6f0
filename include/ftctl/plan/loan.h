/*
 * Settings of the top level that a capture borrows, where the kernel has no private ones. What they
 * were is noted in tracefs itself, as the fields of a synthetic event, so that they can be put back
 * after the capture is killed. Those notes outlive ftctl: never change their form.
 */
#pragma once

#include "ftctl/base/vector.h"

#define LOAN_EVENT_STEM "loan"

struct loan {
	const char *file;
	const char *was; /* a word; or "" for a list that was empty */
};

typedef VECTOR(struct loan) loan_list;

/* The fields of the event that notes them. */
const char *loans_note(struct arena *arena, const loan_list *loans);
/* The other way round, from the event's definition. */
loan_list loans_from_note(struct arena *arena, const char *fields);
