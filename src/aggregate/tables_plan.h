/* Plans the hist triggers that sum in the kernel. */
#pragma once

#include "ftctl/probe/probe.h"
#include "model.h"

#define NO_EPROBES_LIMIT "the tables need an eprobe for that, and there are none"

/* A probe of a live aggregation, between its planning and its arming. */
struct source {
	struct feed *feed;
	struct probe *probe;
	struct probe_event event;
	const char *instance;
	/* NULL for a builtin, and for a column that the other end has. */
	struct probe_field *columns[COLUMN_LIMIT], *keys[COLUMN_LIMIT], *value, *stack_pointer;

	struct source *end;	/* of a latency that starts here; or NULL */
	const char *limit;	/* why the kernel's tables cannot sum it; or NULL */
	bool is_second_reading; /* of an event that another source has recorded */
};

/* Why the tables cannot sum a source whose probes are planned; or NULL. */
const char *tables_limit(struct aggregate *aggregate, const struct source *source);
/* For one that they can. The usual number of rows is shared among `sharers`. */
void tables_plan(struct aggregate *aggregate, struct plan *plan, const struct source *source,
		 size_t sharers);
