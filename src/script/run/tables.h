/*
 * Adds what the kernel has summed for a script to its maps.
 *
 * A timer waits until the records up to its time have come, of other hooks or of odd hits.
 * The tables cannot wait: so they are read when a timer is due, and that reading is kept until the
 * timer runs.
 */
#pragma once

#include "script/eval/machine.h"
#include "script/model/summing.h"

struct tables {
	struct machine *machine;

	struct table_reading *oldest, *newest;
	uint64_t read_at;
	uint64_t next_look;    /* at the tables that can fill; 0 if there is none */
	uint64_t missed_ticks; /* for which they could not be read in time */
	bool overflows;	       /* one of them has its hits recorded too */
	bool has_halted;       /* the tables have been read for the last time */
};

/* Forgets what the kernel has counted so far. */
struct error *tables_begin(struct tables *tables);
/* Reads one for its keys and its count of drops. The maps get nothing of that. */
struct error *table_refresh(struct tables *tables, struct table *table);
/* When a timer next needs them read; 0 for never. */
uint64_t tables_due(const struct tables *tables);
/* Reads them if that time has come. */
struct error *tables_advance(struct tables *tables);
/* Reads them for the last time. */
struct error *tables_halt(struct tables *tables, uint64_t now);
/* Adds the readings for the timers up to that time to the maps. */
void tables_apply(struct tables *tables, uint64_t ts);

/* Makes every cell a known 0, so that a load finds its cell by the address that it works out. */
void cells_clear(struct machine *machine, const struct hook *hook);
/* Adds that many equal samples to the effect's map, by the keys that the machine's cells give. */
void samples_add(struct machine *machine, const struct effect *effect, uint64_t sample,
		 uint64_t count);
