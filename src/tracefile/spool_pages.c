/*
 * Pages on their way into the spool, and back out of it. A ring lies there as it will in the file,
 * so a recording that is compressed never needs room for its plain pages.
 */
#include <unistd.h>

#include "dat_private.h"
#include "ftctl/tracefile/spool.h"

#define CHUNK_SIZE (128 << 10)
#define COUNT_SIZE sizeof(uint32_t)

struct read_ring {
	uint64_t offset;
	struct buffer pages;
	size_t used;
};

struct spool_source {
	struct page_source source;
	const struct spool *spool;
	const struct dat_header *header;
	struct read_ring *rings;
};

static bool bytes_add(struct spool *spool, struct dat_header *header, size_t ring,
		      const char *bytes, size_t size)
{
	uint64_t *end = &header->rings.items[ring].size;
	bool has_room = spool_has_room(spool, header, size);

	errno = ENOSPC;
	if (!has_room || pwrite(spool->fds.items[ring], bytes, size, (off_t)*end) != (ssize_t)size)
		return false;
	*end += size;
	return true;
}

bool spool_flush(struct spool *spool, struct dat_header *header, size_t ring)
{
	struct spool_chunks *chunks = &spool->chunks[ring];
	auto_buffer struct buffer packed = { 0 };

	if (!chunks->waiting.length)
		return true;
	buffer_add_repeated(&packed, '\0', chunks->count ? 0 : COUNT_SIZE);
	dat_chunk_add(&packed, chunks->waiting.data, chunks->waiting.length);
	chunks->waiting.length = 0;
	if (!bytes_add(spool, header, ring, packed.data, packed.length))
		return false;
	chunks->count++;
	return true;
}

bool spool_page_add(struct spool *spool, struct dat_header *header, size_t ring, const char *page)
{
	struct buffer *waiting = &spool->chunks[ring].waiting;

	if (!header->compression)
		return bytes_add(spool, header, ring, page, header->page_size);
	buffer_add(waiting, page, header->page_size);
	return waiting->length + header->page_size <= CHUNK_SIZE ||
	       spool_flush(spool, header, ring);
}

static bool bytes_read(const struct spool_source *self, size_t index, void *out, size_t size)
{
	uint64_t offset = self->rings[index].offset;

	self->rings[index].offset += size;
	return offset + size <= self->header->rings.items[index].size &&
	       pread(self->spool->fds.items[index], out, size, (off_t)offset) == (ssize_t)size;
}

static bool chunk_read(const struct spool_source *self, size_t index)
{
	struct read_ring *ring = &self->rings[index];
	auto_free char *packed = NULL;
	uint32_t sizes[2];

	ring->offset = ring->offset ?: COUNT_SIZE;
	if (!bytes_read(self, index, sizes, sizeof(sizes)))
		return false;
	packed = memory_new(sizes[0]);
	ring->pages.length = ring->used = 0;
	if (!bytes_read(self, index, packed, sizes[0]) ||
	    !dat_decompress(DAT_ZSTD, cursor_over(packed, sizes[0]),
			    buffer_reserve(&ring->pages, sizes[1]), sizes[1]))
		return false;
	ring->pages.length = sizes[1];
	return true;
}

static bool page_read(struct page_source *source, size_t index, void *page)
{
	const struct spool_source *self = container_of(source, struct spool_source, source);
	struct read_ring *ring = &self->rings[index];
	size_t size = self->header->page_size;

	if (!self->header->compression)
		return bytes_read(self, index, page, size);
	if (ring->used == ring->pages.length && !chunk_read(self, index))
		return false;
	memcpy(page, ring->pages.data + ring->used, size);
	ring->used += size;
	return true;
}

struct page_source *spool_source_new(struct arena *arena, const struct spool *spool,
				     const struct dat_header *header)
{
	struct spool_source *self = arena_init(
		arena, struct spool_source, { page_read, header->model.word_size }, spool, header);

	self->rings = arena_alloc(arena, header->rings.count * sizeof(*self->rings));
	for (size_t i = 0; i < header->rings.count; i++)
		buffer_defer(arena, &self->rings[i].pages);
	return &self->source;
}
