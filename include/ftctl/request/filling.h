/*
 * Watches a kernel table fill. It never frees a row, so keys that do not come again use it up. Its
 * user looks at it now and then, and has the hits recorded too well before any finds no row.
 */
#pragma once

#include "ftctl/plan/plan.h"

#define FIRST_LOOK_NS (40 * NS_PER_MS)

struct filling {
	uint64_t rows; /* in use at the last look */
	uint64_t last_look;
	bool has_grown; /* since the look before */
};

/* Notes how many rows the hist has in use now. Returns whether it is time to record. */
bool filling_note(struct filling *filling, const struct hist *hist, uint64_t rows);
/* When to look again, after a round of looks that began at `start`. */
uint64_t filling_next_look(uint64_t start, bool any_has_grown);
