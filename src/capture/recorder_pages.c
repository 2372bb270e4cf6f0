/* Moves pages from the kernel, or from the sieve, to the recorder's spool. */
#include <fcntl.h>
#include <unistd.h>

#include "recorder.h"

static void write_fail(struct recorder *recorder)
{
	if (!recorder->write_failure)
		recorder->write_failure =
			error_errno("the recording ends early, as no more could be written in %s",
				    recorder->spool.folder);
	recorder->drain.is_done = true;
}

static void page_write(struct recorder *recorder, size_t index)
{
	if (!spool_page_add(&recorder->spool, &recorder->header, index, recorder->page))
		write_fail(recorder);
}

/* Without a copy. */
static void pipe_splice(struct recorder *recorder, size_t index, size_t waiting)
{
	struct dat_ring *ring = &recorder->header.rings.items[index];
	bool has_room = spool_has_room(&recorder->spool, &recorder->header, waiting);

	errno = ENOSPC;
	while (has_room && waiting) {
		off_t end = (off_t)ring->size;
		ssize_t count = TEMP_FAILURE_RETRY(splice(recorder->pipe[0], NULL,
							  recorder->spool.fds.items[index], &end,
							  waiting, SPLICE_F_MOVE));

		if (count <= 0)
			break;
		ring->size += count;
		waiting -= count;
	}
	if (!waiting)
		return;
	write_fail(recorder);
	ring->size -= ring->size % recorder->rings.page_size;
}

static void pipe_copy(struct recorder *recorder, size_t index, size_t waiting)
{
	size_t size = recorder->rings.page_size;

	for (; waiting >= size && !recorder->write_failure; waiting -= size) {
		if (TEMP_FAILURE_RETRY(read(recorder->pipe[0], recorder->page, size)) ==
		    (ssize_t)size)
			page_write(recorder, index);
		else
			write_fail(recorder);
	}
}

/* Splice moves only full pages. It stops after one buffer's worth, in case the writers keep up. */
static uint64_t full_pages_move(struct recorder *recorder, size_t index)
{
	uint64_t moved = 0;

	while (!recorder->write_failure && moved < recorder->buffer_bytes) {
		ssize_t waiting =
			splice(recorder->rings.fds.items[index], NULL, recorder->pipe[1], NULL,
			       MAX(PIPE_SIZE, recorder->rings.page_size), SPLICE_F_NONBLOCK);

		if (waiting <= 0)
			break;
		if (recorder->header.compression)
			pipe_copy(recorder, index, waiting);
		else
			pipe_splice(recorder, index, waiting);
		moved += waiting;
	}
	return moved;
}

/* A buffer that still records always has a new page under way, so two are enough. */
static void tail_move(struct recorder *recorder, size_t index)
{
	struct page_source *source = &recorder->rings.source;

	for (int pages = 0;
	     pages < 2 && !recorder->write_failure && source->read(source, index, recorder->page);
	     pages++)
		page_write(recorder, index);
}

static uint64_t sieved_move(struct recorder *recorder, size_t index, bool takes_tail)
{
	uint64_t moved = 0;

	for (; !recorder->write_failure &&
	       sieve_take(recorder->sieve, index, takes_tail, recorder->page);
	     moved += recorder->rings.page_size)
		page_write(recorder, index);
	return moved;
}

uint64_t recorder_pages_move(struct recorder *recorder, size_t ring, bool takes_tail)
{
	uint64_t moved = recorder->sieve ? sieved_move(recorder, ring, takes_tail)
					 : full_pages_move(recorder, ring);

	if (takes_tail && !recorder->sieve)
		tail_move(recorder, ring);
	if (takes_tail && !spool_flush(&recorder->spool, &recorder->header, ring))
		write_fail(recorder);
	return moved;
}
