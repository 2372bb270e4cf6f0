/* The name by which a user chooses recorded events. */
#pragma once

#include "ftctl/event/catalog.h"

struct choice {
	const char *text;
	struct event_name name;
};

/* "[SYSTEM:]NAME" with globs, or the label of a capture's probe. */
struct choice choice_make(struct arena *arena, const char *text);
bool choice_matches(const struct choice *choice, const struct event_type *type);
