#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/tracefs/tracefs.h"

/* The event that notes what the capture borrows. */
struct event_name borrow_note_event(struct arena *arena, const char *capture);
/* Puts back what a dead capture borrowed, by its note, unless somebody has taken it over since. */
struct error *borrowed_return(const struct tracefs *tracefs, const char *note,
			      struct reporter *reporter);
