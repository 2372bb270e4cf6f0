/*
 * How many of the hits that a full table has dropped are lost. From some moment on the hits are
 * recorded too (request/filling.h), and the reader rescues those that found no row. The kernel
 * counts all drops alike, and nothing stops its count and its records at one instant. So a count is
 * known only to be from some time between the start and the end of a reading, and gives two bounds:
 *
 *   before the hits are recorded    Dropped: 600     at least 600 are lost
 *   from 1.0 s to 1.2 s             Dropped: 900
 *   rescued well before 1.0 s       250              at most 650
 *   rescued by 1.2 s                280              at least 620
 *
 * No more are lost once the hits are recorded. So each later count can only narrow the bounds, and
 * one from a quiet moment makes them meet. So does a recorded hit that has got a new row.
 */
#pragma once

#include "ftctl/base/number.h"

/* A hit has run its triggers this long after its time, unless its CPU was held up. */
#define TRIGGER_DELAY_NS (40 * NS_PER_MS)

struct bounds {
	uint64_t least, most;
};

struct drops {
	uint64_t recorded_from; /* no hit up to this time is rescued; 0 while none is recorded */
	uint64_t all_recorded_from; /* 0 until that is known */
	uint64_t rescued;
	struct bounds lost;

	/* The last count, less the hits that were rescued from before it. */
	struct bounds counted;
	uint64_t count_began, count_ended; /* the second is 0 once its records have all come */
	unsigned int counts;
};

/* The hits are about to be recorded. The kernel's last count was read by `ended`. */
void drops_record(struct drops *drops, uint64_t count, uint64_t ended);
/* By that time they all were. */
void drops_recording_confirm(struct drops *drops, uint64_t ts);
/* The hit of that time has got a new row, so the table was not full before. */
void drops_row_note(struct drops *drops, uint64_t ts);
/* Takes a count that was read after recording had begun, or as the table's last. */
void drops_count(struct drops *drops, uint64_t count, uint64_t began, uint64_t ended);
void drops_rescue(struct drops *drops, uint64_t ts);
/* The reader has had every record up to that time, and none was lost. */
void drops_pass(struct drops *drops, uint64_t ts);
/* Whether the hits are recorded, and a further count could tell no more. */
bool drops_are_settled(const struct drops *drops);
/* How many are lost, among the first `count` that the kernel has dropped. */
struct bounds drops_lost(const struct drops *drops, uint64_t count);
