#include "dat_time.h"

#include "ftctl/event/clock.h"

/* a * b >> shift, by halves: the product has up to 128 bits, and a 32-bit machine no such type. */
static uint64_t product_shift(uint64_t a, uint64_t b, unsigned int shift)
{
	uint64_t a_low = a & UINT32_MAX, b_low = b & UINT32_MAX;
	uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32);
	uint64_t second = a_low * (b >> 32) + (first & UINT32_MAX);
	uint64_t high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);

	assert(shift < 64);
	return shift ? high << (64 - shift) | a * b >> shift : a * b;
}

/* The last that is not after `ts`, or else the first; but never the very last of several. */
static const struct time_correction *correction_find(const correction_list *list, uint64_t ts)
{
	size_t after = bisect(i, list->count - 1, list->items[i].time <= ts);

	return &list->items[after ? after - 1 : 0];
}

/* How far the offset has moved at `ts`, on the line through a correction and the next. */
static int64_t drift_at(const struct time_correction *from, uint64_t ts)
{
	int64_t span = (int64_t)(from[1].time - from->time), elapsed = (int64_t)(ts - from->time);
	int64_t change = (int64_t)((uint64_t)from[1].offset - (uint64_t)from->offset), product;
	double drift;

	if (span <= 0)
		return 0;
	if (!__builtin_mul_overflow(elapsed, change, &product) &&
	    !__builtin_add_overflow(product, span / 2, &product))
		return product / span;
	drift = (double)elapsed * (double)change / (double)span;
	return (int64_t)MAX(MIN(drift, 0x1p62), -0x1p62);
}

uint64_t dat_time_shift(const struct dat_time *time, int cpu, uint64_t ts)
{
	const struct time_correction *correction;
	const correction_list *list;
	uint64_t shifted;

	if ((size_t)cpu >= time->corrections.count || !time->corrections.items[cpu].count)
		return ts;
	list = &time->corrections.items[cpu];
	if (list->count == 1)
		return ts + list->items->offset;
	correction = correction_find(list, ts);
	shifted = product_shift(ts, correction->scaling, correction->fraction_bits) +
		  correction->offset;
	return time->interpolates ? shifted + drift_at(correction, ts) : shifted;
}

uint64_t dat_time_convert(const struct dat_time *time, uint64_t ts)
{
	if (time->multiplier)
		ts = product_shift(ts, time->multiplier, time->shift);
	return ts + time->offset;
}

bool dat_ring_counts_ticks(const struct dat_header *header, const struct dat_ring *ring)
{
	return !header->time.multiplier && clock_counts_ticks(ring->clock);
}
