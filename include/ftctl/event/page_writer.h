/*
 * Packs the records of one CPU into pages, as the kernel's ring buffer does: the reverse of
 * merge.h. Set the first three members, and zero the rest.
 */
#pragma once

#include "ftctl/event/merge.h"

struct page_writer {
	size_t page_size;
	unsigned int word_size;
	size_t page_limit; /* beyond which the oldest page is dropped; 0 for none */

	struct written_page *oldest, *newest;
	size_t page_count;
	int64_t lost; /* before the next record */

	/* Counts of records. */
	uint64_t waiting, taken, dropped;
};

/* The record must fit a page, as any does that came from one of this size. */
void page_writer_add(struct page_writer *writer, uint64_t ts, const char *data, uint32_t size);
/* Marks a loss before the next record. `count` may be LOST_UNCOUNTED. */
void page_writer_lose(struct page_writer *writer, int64_t count);
/* Moves the oldest page out, if there is one. The newest, which has room, only if `takes_tail`. */
bool page_writer_take(struct page_writer *writer, bool takes_tail, void *page);
void page_writer_release(struct page_writer *writer);
