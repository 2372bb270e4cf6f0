/* Turns the ring-buffer pages of several CPUs into one stream of records in order of time. */
#pragma once

#include "ftctl/base/arena.h"

#define LOST_UNCOUNTED (-1)

/* A page has its time, then a word with the length of its records, and then those. */
#define PAGE_COMMIT_OFFSET 8
#define COMMIT_LENGTH_MASK ((UINT64_C(1) << 27) - 1)

/* Records were lost before this page; and their count follows its last one. */
#define COMMIT_LOST (UINT64_C(1) << 31)
#define COMMIT_LOST_COUNTED (UINT64_C(1) << 30)

static inline size_t page_data_offset(unsigned int word_size)
{
	return PAGE_COMMIT_OFFSET + word_size;
}

/* Its pages are little-endian. */
struct page_source {
	/* Fills `page` with the next page of ring `index`; false if it has none now. */
	bool (*read)(struct page_source *self, size_t index, void *page);
	unsigned int word_size; /* of the kernel that wrote them */
	/* Puts a time of that ring on the clock that all are merged by. It may be NULL. */
	uint64_t (*time_shift)(struct page_source *self, size_t index, uint64_t ts);
};

struct record {
	uint64_t ts;
	size_t ring;
	const char *data; /* valid until the next call */
	uint32_t size;
	int64_t lost; /* on this ring just before the record: 0, a count or LOST_UNCOUNTED */
};

struct merge;

struct merge *merge_new(struct arena *arena, struct page_source *source, size_t ring_count,
			size_t page_size);
/* How many pages held a record that runs past their end. Each is also reported as a loss. */
uint64_t merge_damaged_pages(const struct merge *merge);
/* Asks the rings that were empty for pages again. */
void merge_refill(struct merge *merge);
/*
 * Gives the oldest record, unless it is newer than `horizon`. The order is right if, by the
 * last merge_refill(), every record up to the horizon had been written.
 */
bool merge_next(struct merge *merge, uint64_t horizon, struct record *record);
