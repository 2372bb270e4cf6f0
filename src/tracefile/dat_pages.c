/*
 * Gives the merge the pages of a trace.dat file. The file has all of one CPU's pages, then all of
 * the next, but the merge needs them side by side, and the file may be larger than memory. So each
 * ring has a window of a few pages, which is filled again when it is used up:
 *
 *   plain          page page page ...                    up to 16 pages at a time
 *   compressed     count, then for each chunk:           one chunk at a time
 *                  packed size, plain size, bytes
 *
 * No size in the file is trusted. What is damaged is left out, the first damage is kept for the
 * error, and the other rings are read to their ends.
 */
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "dat_private.h"
#include "dat_reorder.h"
#include "dat_time.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

#define PAGES_PER_READ 16
#define READS_SIZE_MAX (16 << 20) /* of all rings, unless they read one page each */
#define CHUNK_SIZE_MAX (16 << 20)
#define CHUNKS_SIZE_MAX (128 << 20) /* one of each ring */

struct ring_window {
	uint64_t offset; /* of the next read; 0 before the first */
	uint64_t end;	 /* where the next ring starts */
	uint32_t chunks_left, chunk_size;
	struct buffer pages;
	size_t used;
	bool has_ended;
};

bool dat_decompress(enum dat_compression compression, struct cursor in, void *out, size_t size)
{
	uLongf filled = size;
	int status;

	if (compression == DAT_ZSTD) {
		filled = ZSTD_decompress(out, size, in.at, in.left);
		if (ZSTD_getErrorCode(filled) == ZSTD_error_memory_allocation)
			memory_exhausted();
		return filled == size;
	}
	if (compression != DAT_ZLIB)
		return false;
	status = uncompress(out, &filled, (const Bytef *)in.at, in.left);
	if (status == Z_MEM_ERROR)
		memory_exhausted();
	return status == Z_OK && filled == size;
}

static void damage_note(struct dat_pages *pages, const struct dat_ring *ring, uint64_t offset,
			const char *what)
{
	if (!pages->damage)
		pages->damage =
			arena_printf(pages->arena, "the events of CPU %d are %s at byte %" PRIu64,
				     ring->cpu, what, offset);
}

static size_t bytes_read(const struct dat_pages *pages, struct ring_window *window, void *out,
			 size_t size)
{
	ssize_t count = TEMP_FAILURE_RETRY(pread(
		pages->fd, out, MIN(size, window->end - window->offset), (off_t)window->offset));

	window->offset += MAX(count, 0);
	return MAX(count, 0);
}

static bool count_read(const struct dat_pages *pages, struct ring_window *window, uint32_t *count)
{
	char bytes[4];
	struct cursor in = cursor_over(bytes, bytes_read(pages, window, bytes, sizeof(bytes)));

	*count = dat_number_take(pages->header, &in, sizeof(bytes));
	return !in.failed;
}

/* The rest of a page that is cut is left out: nothing says where its last whole record ends. */
static void plain_fill(struct dat_pages *pages, const struct dat_ring *ring,
		       struct ring_window *window)
{
	size_t most = pages->pages_per_read * ring->page_size, wanted;

	window->offset = window->offset ?: ring->offset;
	wanted = MIN(ring->size - (window->offset - ring->offset), most);
	window->pages.length =
		bytes_read(pages, window, buffer_reserve(&window->pages, wanted), wanted);
	window->has_ended = window->pages.length < most;
	if (window->pages.length < wanted || wanted % ring->page_size)
		damage_note(pages, ring, window->offset, "cut short");
}

static void chunk_fill(struct dat_pages *pages, const struct dat_ring *ring,
		       struct ring_window *window)
{
	auto_free char *packed = NULL;
	uint32_t sizes[2];
	uint64_t start;

	if (!window->offset) {
		window->offset = ring->offset;
		if (!count_read(pages, window, &window->chunks_left))
			window->chunks_left = 1;
	}
	start = window->offset;
	window->has_ended = true;
	if (!window->chunks_left)
		return;
	if (!count_read(pages, window, &sizes[0]) || !count_read(pages, window, &sizes[1]) ||
	    MAX(sizes[0], sizes[1]) > CHUNK_SIZE_MAX ||
	    bytes_read(pages, window, packed = memory_resize(NULL, sizes[0] + 1), sizes[0]) !=
		    sizes[0]) {
		damage_note(pages, ring, start, "cut short");
		return;
	}
	if (sizes[1] > window->chunk_size) {
		if (pages->chunks_size + sizes[1] - window->chunk_size > CHUNKS_SIZE_MAX) {
			damage_note(pages, ring, start, "in too large a chunk");
			return;
		}
		pages->chunks_size += sizes[1] - window->chunk_size;
		window->chunk_size = sizes[1];
		buffer_release(&window->pages);
	}
	window->has_ended = !--window->chunks_left;
	if (dat_decompress(pages->header->compression, cursor_over(packed, sizes[0]),
			   buffer_reserve(&window->pages, sizes[1]), sizes[1]))
		window->pages.length = sizes[1];
	else
		damage_note(pages, ring, start, "damaged");
}

/* A crash leaves blocks of zeros, which would pass for empty pages. */
static bool page_is_valid(const char *page, size_t size, unsigned int word_size)
{
	uint64_t commit = bytes_number(page + PAGE_COMMIT_OFFSET, word_size);

	return (commit & COMMIT_LENGTH_MASK) <= size - page_data_offset(word_size) &&
	       (commit || bytes_number(page, 8));
}

static bool page_read(struct page_source *self, size_t index, void *page)
{
	struct dat_pages *pages = container_of(self, struct dat_pages, source);
	const struct dat_ring *ring = &pages->header->rings.items[index];
	struct ring_window *window = &pages->windows[index];

	for (;;) {
		size_t left = window->pages.length - window->used;

		if (left >= ring->page_size) {
			memcpy(page, window->pages.data + window->used, ring->page_size);
			window->used += ring->page_size;
			if (pages->header->model.is_big_endian)
				page_reorder(page, ring->page_size, self->word_size);
			if (page_is_valid(page, ring->page_size, self->word_size))
				return true;
			damage_note(pages, ring, window->offset - (ring->is_compressed ? 0 : left),
				    "damaged");
			continue;
		}
		if (window->has_ended)
			return false;
		window->pages.length = window->used = 0;
		if (ring->is_compressed)
			chunk_fill(pages, ring, window);
		else
			plain_fill(pages, ring, window);
	}
}

static uint64_t time_shift(struct page_source *self, size_t index, uint64_t ts)
{
	const struct dat_header *header = container_of(self, struct dat_pages, source)->header;

	return dat_time_shift(&header->time, header->rings.items[index].cpu, ts);
}

size_t dat_page_size(const struct dat_header *header)
{
	size_t largest = 0;

	vector_each(ring, &header->rings)
		largest = MAX(largest, ring->page_size);
	return largest;
}

static int ring_compare(const void *left, const void *right)
{
	const struct dat_ring *a = *(void *const *)left, *b = *(void *const *)right;

	return a->offset < b->offset || (a->offset == b->offset && a > b) ? -1 : 1;
}

/* A wrong size or offset must not make one CPU's events pass for another's as well. */
static void ends_find(struct dat_pages *pages)
{
	VECTOR(const struct dat_ring *) order = { 0 };

	vector_each(ring, &pages->header->rings)
		vector_push(pages->arena, &order, ring);
	vector_sort(&order, ring_compare);
	for (size_t i = 0; i < order.count; i++)
		pages->windows[order.items[i] - pages->header->rings.items].end =
			i + 1 < order.count ? order.items[i + 1]->offset : UINT64_MAX;
}

void dat_pages_open(struct arena *arena, int fd, const struct dat_header *header,
		    struct dat_pages *pages)
{
	size_t count = header->rings.count;

	*pages = (struct dat_pages){ { page_read, header->model.word_size },
				     header,
				     fd,
				     dat_page_size(header),
				     .arena = arena };
	if (header->time.corrections.count)
		pages->source.time_shift = time_shift;
	pages->pages_per_read = READS_SIZE_MAX / MAX(count * pages->page_size, 1);
	pages->pages_per_read = MAX(MIN(pages->pages_per_read, PAGES_PER_READ), 1);
	pages->windows = arena_alloc(arena, count * sizeof(*pages->windows));
	for (size_t i = 0; i < count; i++)
		buffer_defer(arena, &pages->windows[i].pages);
	ends_find(pages);
}

/* The data of a CPU without events is left out, and its statistics say which those are. */
static int busy_cpu_after(string_list *statistics, int cpu)
{
	for (; statistics->count; statistics->items++, statistics->count--) {
		const char *text = text_after(*statistics->items, "CPU: ");
		long number = text ? strtol(text, NULL, 10) : -1;

		if (number > cpu && number < CPU_LIMIT && !strstr(text, "read events: 0\n"))
			return (int)number;
	}
	return cpu + 1;
}

static uint64_t number_at(const struct dat_header *header, struct file_window *file,
			  uint64_t offset, size_t size)
{
	struct cursor in = file_window_at(file, offset);

	return dat_number_take(header, &in, size);
}

/* Chunks are counted. */
static uint64_t chunks_end(const struct dat_header *header, struct file_window *file, uint64_t at,
			   uint64_t end)
{
	uint64_t count = number_at(header, file, at, sizeof(uint32_t));

	for (at += sizeof(uint32_t); count && at < end; count--)
		at += CHUNK_HEAD_SIZE + number_at(header, file, at, sizeof(uint32_t));
	return MIN(at, end);
}

/* Plain pages belong together until their time goes back. */
static uint64_t pages_end(const struct dat_header *header, struct file_window *file, uint64_t at,
			  uint64_t end)
{
	for (uint64_t last = 0; end - at >= header->page_size; at += header->page_size) {
		uint64_t ts = number_at(header, file, at, sizeof(ts));

		if (ts < last)
			return at;
		last = ts;
	}
	return end;
}

void dat_rings_recover(struct arena *arena, struct file_window *file,
		       const struct data_section *data, struct dat_header *header)
{
	struct dat_ring ring = { header->rings.count ? "unknown" : "",
				 -1,
				 data->start,
				 0,
				 header->page_size,
				 data->is_compressed };
	string_list statistics = header->statistics;

	while (ring.page_size >= 64 && ring.page_size <= DAT_PAGE_SIZE_MAX &&
	       header->rings.count < CPU_LIMIT &&
	       (ring.offset = roundup(ring.offset + ring.size, ring.page_size)) < data->end) {
		ring.cpu = busy_cpu_after(&statistics, ring.cpu);
		if (ring.is_compressed)
			ring.size = chunks_end(header, file, ring.offset, data->end) - ring.offset;
		else
			ring.size = pages_end(header, file, ring.offset, data->end) - ring.offset;
		vector_push(arena, &header->rings, ring);
	}
	header->damage = arena_printf(
		arena, "%s; the list of CPUs was at its end, so their numbers are inferred",
		header->damage ?: "it is cut short");
}
