/* Removes what no journal remembers, going by what tracefs itself shows. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/tracefs/tracefs.h"

struct leftovers {
	string_list instances;	/* that go, with all that is in them */
	string_list shared;	/* that stay, but stop using the events; NULL is the top level */
	event_name_list events; /* that go, in the order of their definition */
};

/* Takes the event, unless it has it already. */
void leftovers_add(struct arena *arena, struct leftovers *leftovers, struct event_name event);
/* Names each buffer, but a capture's, that holds something which removing an event may empty. */
void removal_warn(const struct tracefs *tracefs, struct reporter *reporter);
/* Goes on after a failure, and names what is left. */
struct error *leftovers_remove(const struct tracefs *tracefs, const struct leftovers *leftovers);

/*
 * Removes all that a dead capture left, and returns the settings that it borrowed. If it
 * `waits`, it does so for anyone else who does that, and a while for what is busy. If not, it
 * says what it does, tries once, and may fail with EAGAIN.
 */
struct error *capture_remove(const struct tracefs *tracefs, struct catalog *catalog,
			     const char *capture, struct reporter *reporter, bool waits);
