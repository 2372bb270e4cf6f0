/* Fills a machine's cells from the kernel's records and tables. */
#pragma once

#include "machine.h"

void records_prepare(struct script *script, struct event_type *type);
/* The hook that an event makes run, with its cells filled in; or NULL if the event only goes before
 * such a one. */
const struct hook *record_take(struct machine *machine, const struct event *event);

/* Runs the hooks for what the kernel has counted since the last call; or, unless it `counts`,
 * forgets that. */
struct error *tables_take(struct machine *machine, bool counts);
/* How many records were too large for the kernel to write. */
struct error *oversized_count(const struct script *script, uint64_t *count);
