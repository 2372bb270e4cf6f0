/* Takes what the kernel has summed into the tally. */
#pragma once

#include "ftctl/event/value.h"
#include "model.h"

/* Takes the growth since the last call; or, unless it `counts`, only takes note of it. */
struct error *kernel_tables_read(struct aggregate *aggregate, bool counts);

/* The values of the columns in a synthetic event that the table did not take. */
void kernel_event_values(const struct aggregate *aggregate, const struct kernel_table *table,
			 const struct event *event, struct value *values);
/* Whether the table has left that event out for the text in its key. */
bool kernel_event_has_diverted_text(const struct aggregate *aggregate,
				    const struct kernel_table *table, const struct event *event);
