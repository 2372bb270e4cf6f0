#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/tracefs/tracefs.h"

/* Whether it is the event, of either kind, that notes what the capture borrows. */
bool borrow_note_is(struct event_name event, const char *capture);
/* Puts back what a dead capture borrowed, by its note, unless somebody has taken it over since. */
struct error *borrowed_return(const struct tracefs *tracefs, const char *note,
			      struct reporter *reporter);
