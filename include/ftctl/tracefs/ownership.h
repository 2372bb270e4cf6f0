/*
 * Tells what running captures own from what dead ones left. All that a capture makes is named after
 * it, "ftctl_ID". From before its first write until after its last, it holds a lock on the byte of
 * the top level's tracing_on that its id names. The kernel drops that however the process ends.
 */
#pragma once

#include "ftctl/tracefs/tracefs.h"

/* The capture that an instance, a group or a synthetic event is named after; or NULL. */
const char *capture_of_name(struct arena *arena, const char *name);
const char *capture_of_event(struct arena *arena, struct event_name event);

/* These locks last as long as the arena. The capture is ours, and counts as running: */
struct error *capture_claim(const struct tracefs *tracefs, struct arena *arena,
			    const char *capture);
/* Nobody else removes that dead capture. Without `waits`, it may fail with EAGAIN: */
struct error *capture_removal_lock(const struct tracefs *tracefs, struct arena *arena,
				   const char *capture, bool waits);
/* No other capture borrows the top level's settings. It may fail with EAGAIN: */
struct error *top_level_lock(const struct tracefs *tracefs, struct arena *arena);
/* Makes the capture's main instance, and locks its folder, which is all that ftctl 0.1 tests: */
struct error *capture_instance_make(const struct tracefs *tracefs, struct arena *arena,
				    const char *instance);

/* Returns once no process claims the capture. */
struct error *capture_await_end(const struct tracefs *tracefs, const char *capture);

/* Fails, and names them, if captures have enabled that event or have a probe or a trigger on it. */
struct error *captures_use_check(const struct tracefs *tracefs, struct catalog *catalog,
				 struct event_name event);

struct capture_census {
	string_list running, dead;
};

struct error *captures_find(const struct tracefs *tracefs, struct catalog *catalog,
			    struct capture_census *census);
