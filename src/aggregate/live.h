/* A probe of a live aggregation, between its planning and its arming. */
#pragma once

#include "ftctl/probe/probe.h"
#include "model.h"

#define STACK_POINTER_LABEL "stack pointer"

struct source {
	struct feed *feed;
	struct probe *probe;
	struct probe_event event;
	const char *instance;
	/* NULL for a builtin, and for a column that the other end has. */
	struct probe_field *columns[COLUMN_LIMIT], *keys[COLUMN_LIMIT], *value, *stack_pointer;
};

/* These return why the kernel's tables cannot do it; or NULL, once they have planned it. */
const char *kernel_samples_plan(struct aggregate *aggregate, struct plan *plan,
				const struct source *source, size_t sharers);
const char *kernel_pairs_plan(struct aggregate *aggregate, struct plan *plan,
			      const struct source *start, const struct source *end, size_t sharers);
