/* Finds an aggregation's events and fields in a recording. */
#pragma once

#include "ftctl/event/event.h"
#include "model.h"

/* If the recorded type is one that `wanted` chooses: a feed for it, still unbound. Else NULL. */
struct feed *recorded_feed_make(struct aggregate *aggregate, struct feed *wanted,
				const struct event_type *type);
/* Once all is read: fails if an event or a field was never found. */
struct error *recorded_check(const struct aggregate *aggregate);
/*
 * A recorded field has been fetched, but a number can still be given another type. `field` and
 * `type` may be NULL. If they do not fit, it returns NULL and the column gets the problem.
 */
const struct event_field *recorded_field_retype(struct arena *arena, struct column *column,
						const struct event_field *field, const char *type);
