/* Takes what the kernel has summed into the tally. */
#pragma once

#include "ftctl/event/value.h"
#include "model.h"

/* Takes the growth since the last call; or, unless it `counts`, only takes note of it. */
struct error *kernel_tables_read(struct aggregate *aggregate, bool counts);

/* How many starts the kernel has kept so far. */
struct error *kernel_starts_count(struct aggregate *aggregate, uint64_t *starts);

/* The values of the columns in a synthetic event that the table did not take. */
void kernel_event_values(const struct aggregate *aggregate, const struct kernel_table *table,
			 const struct event *event, struct value *values);
