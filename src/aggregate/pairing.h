/*
 * A latency that the kernel's tables pair. A table never frees a row, so short threads, or keys
 * that never come again, would fill it. ftctl looks at it now and then, and well before it is full
 * has the starts, the ends and the synthetic event recorded too. From then on the pairing is
 * shared.
 *
 * The kernel goes on with the keys that have a row, and the reader pairs the rest. It knows the
 * kernel's pairs by the synthetic event, which comes right after their end:
 *
 *   start 81, end 81, sum1     the kernel has counted it, so the reader's pair is dropped
 *   start 99, end 99           99 found no row: the reader's pair counts
 *
 * So there is no moment of handing over, at which a pair could be missed or counted twice.
 */
#pragma once

#include "ftctl/request/filling.h"
#include "model.h"

struct start_table {
	const struct planned_hist *hist;
	struct filling filling;
};

/* A pair of the reader's, until it is known whether the kernel has it too. */
struct held_pair {
	bool is_held;
	const char *label;
	struct event end; /* without its data */
	char comm[COMM_LENGTH_MAX + 1];
	struct buffer columns;
	uint64_t ns;
};

struct pairing {
	VECTOR(struct start_table) tables;
	struct event_use start, end, synthetic; /* as they are to be recorded */

	bool is_shared;

	uint64_t early_hits;	 /* before the capture began */
	uint64_t hits, drops;	 /* of starts that found a row, and of those that found none */
	uint64_t unshared_drops; /* before it was shared */
	uint64_t read_starts; /* that the reader has got, less those that the kernel has paired */

	struct map contexts; /* a struct held_pair by CPU and level of interrupt */
	VECTOR(struct held_pair *) held;
};

/* Reads the tables as the capture begins, or as it ends. */
struct error *pairings_read(struct aggregate *aggregate, bool is_first);
/* Looks at the tables if that is due, and shares the pairings that are filling theirs. */
struct error *pairings_watch(struct aggregate *aggregate);
/* Adds their starts to the aggregate's, and to the losses those that nobody could keep. */
void pairings_account(struct aggregate *aggregate, struct losses *losses);
/* The place for a pair that ends on the event's CPU and level of interrupt. */
struct held_pair *pairing_held(struct arena *arena, struct pairing *pairing,
			       const struct event *event);
