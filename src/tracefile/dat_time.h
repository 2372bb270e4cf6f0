/*
 * What a trace.dat file's options do to the time of a record, in this order:
 *
 *   TIME_SHIFT      moves each CPU of a guest onto its host's clock, by corrections that were
 *                   measured now and then; it comes before the merge, as it can change the order
 *   TSC2NSEC        turns ticks into nanoseconds: ticks * multiplier >> shift
 *   OFFSET, DATE    add a constant
 *
 * With the corrections +100 at 1000 and +200 at 2000, the time 1500 becomes 1600; or 1650, if the
 * file asks to interpolate.
 */
#pragma once

#include "ftctl/tracefile/dat.h"

uint64_t dat_time_shift(const struct dat_time *time, int cpu, uint64_t ts);
/* The other two steps. */
uint64_t dat_time_convert(const struct dat_time *time, uint64_t ts);
/* Whether its times are still ticks after that. */
bool dat_ring_counts_ticks(const struct dat_header *header, const struct dat_ring *ring);
