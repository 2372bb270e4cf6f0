/*
 * A recording in the making. The format wants each CPU's pages in one piece, so they gather in
 * nameless files beside the target, and are joined at the end.
 */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/base/sink.h"
#include "ftctl/event/merge.h"
#include "ftctl/tracefile/dat.h"

/* Of a compressed ring. */
struct spool_chunks {
	struct buffer waiting; /* pages for the next */
	uint32_t count;
};

struct spool {
	struct arena *arena;
	const char *path;
	const char *folder;
	struct sink *direct; /* a target that cannot be replaced, such as "-"; or NULL */
	int reserve_fd;
	int_list fds;		     /* one for each ring */
	struct spool_chunks *chunks; /* one for each ring */
	bool punches_holes;	     /* so a ring's room is given back while it is copied */
};

/* `spool` must live as long as the arena. */
struct error *spool_open(struct arena *arena, const char *path, size_t ring_count,
			 struct spool *spool);
/*
 * Comes before each file. It holds on to disk space for a header, so that a full disk cannot take
 * what was recorded.
 */
struct error *spool_reserve(struct spool *spool, size_t bytes);
/* Whether the rings could still be joined if one of them grew by that much. */
bool spool_has_room(const struct spool *spool, const struct dat_header *header, size_t bytes);
/*
 * Adds a page to a ring, and to its size in the header. If the header has a compression, pages wait
 * until they fill a chunk. False, with errno, if there is no room: the ring is then as it was
 * before the page, or before the chunk.
 */
bool spool_page_add(struct spool *spool, struct dat_header *header, size_t ring, const char *page);
/* The same for the pages that wait. */
bool spool_flush(struct spool *spool, struct dat_header *header, size_t ring);
/* Reads the pages back from the start, once they are flushed. */
struct page_source *spool_source_new(struct arena *arena, const struct spool *spool,
				     const struct dat_header *header);
/*
 * Writes the file and empties the spool. Only a whole file replaces an old one. `header` needs one
 * ring for each descriptor, with its size.
 */
struct error *spool_write(struct spool *spool, const char *path, struct dat_header *header);
