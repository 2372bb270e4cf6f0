/*
 * Tells what running captures own from what dead ones left. A capture holds a lock on the folder of
 * its instance, and the kernel drops that lock however the process ends.
 */
#pragma once

#include "ftctl/tracefs/tracefs.h"

/* Makes a capture's instance, which is ours for as long as the arena lives. */
struct error *capture_instance_make(const struct tracefs *tracefs, struct arena *arena,
				    const char *instance);
/* Keeps other captures from borrowing the top level's settings, for as long as the arena lives. */
struct error *top_level_lock(const struct tracefs *tracefs, struct arena *arena);

/* The capture, "ftctl_ID", that an instance, a group or a synthetic event is named after; or NULL.
 */
const char *capture_of_name(struct arena *arena, const char *name);
const char *capture_of_event(struct arena *arena, struct event_name event);

struct capture_census {
	string_list running, dead;
};

struct error *captures_find(const struct tracefs *tracefs, struct catalog *catalog,
			    struct capture_census *census);
/* Removes all that a dead capture left. Goes on after a failure. */
struct error *capture_remove(const struct tracefs *tracefs, struct catalog *catalog,
			     const char *capture);
