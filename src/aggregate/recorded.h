/* Finds an aggregation's events and fields in a recording. */
#pragma once

#include "ftctl/event/event.h"
#include "model.h"

/* If the recorded type is one that `wanted` chooses: a feed for it, still unbound. Else NULL. */
struct feed *recorded_feed_make(struct aggregate *aggregate, struct feed *wanted,
				const struct event_type *type);
/* Once all is read: fails if an event or a field was never found. */
struct error *recorded_check(const struct aggregate *aggregate);
