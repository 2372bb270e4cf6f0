/*
 * Each CPU writes its own ring, in order, and is read a page at a time. A heap of the rings, by the
 * time of their next record, merges them. The catch is a ring that is empty for now: it may yet get
 * a record that is older than those of the others. So the caller names a horizon, a time up to
 * which all has been written, and newer records wait:
 *
 *   ring 0: 10 40      ring 1: 20 30 60      horizon 50: gives 10 20 30 40
 *   ring 0 gets 55, and merge_refill()       horizon 70: gives 55 60
 *
 * A page's head may say that events were lost before it. That goes with the ring's next record.
 */
#include "ftctl/event/merge.h"

#include <kbuffer.h>

#include "ftctl/base/cursor.h"

/* kbuffer trusts an entry's head, and may read a word or two past a damaged page's end. */
#define PAGE_SLACK 16

struct ring {
	struct kbuffer *walker;
	char *page;
	const char *page_end;
	const char *data; /* of the current record; NULL while the ring is empty */
	uint32_t size;
	unsigned long long ts;
	int64_t lost;
	uint64_t end_ts, kernel_end_ts; /* of the last page: see page_time_correct() */
};

struct merge {
	struct page_source *source;
	size_t page_size;
	struct ring *rings;
	size_t ring_count;
	struct ring **heap; /* the rings that have a record, oldest first */
	size_t heap_count;
	uint64_t damaged_pages;
	bool top_is_taken; /* the oldest record was handed out, and is yet to be popped */
};

static void walker_release(void *walker)
{
	kbuffer_free(walker);
}

struct merge *merge_new(struct arena *arena, struct page_source *source, size_t ring_count,
			size_t page_size)
{
	struct merge *merge =
		arena_init(arena, struct merge, source, page_size, .ring_count = ring_count);

	assert(source->word_size == 4 || source->word_size == 8);
	assert(!ring_count || page_size > page_data_offset(source->word_size));
	merge->rings = arena_alloc(arena, ring_count * sizeof(struct ring));
	merge->heap = arena_alloc(arena, ring_count * sizeof(struct ring *));
	for (struct ring *ring = merge->rings; ring < merge->rings + ring_count; ring++) {
		ring->page = arena_alloc(arena, page_size + PAGE_SLACK);
		ring->walker =
			kbuffer_alloc(source->word_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
				      KBUFFER_ENDIAN_LITTLE);
		if (!ring->walker)
			memory_exhausted();
		arena_defer(arena, walker_release, ring->walker);
	}
	return merge;
}

static void ring_loss_add(struct ring *ring, int64_t count)
{
	ring->lost = count < 0 || ring->lost < 0 ? LOST_UNCOUNTED : ring->lost + count;
}

/*
 * A record that is discarded after another was written inside it stays as padding, with its time
 * delta. When a page is read in parts, the kernel (6.1, 6.12) leaves those deltas out of the time
 * at which it says that the next part starts. So both sums are kept, and the wrong one is replaced.
 */
static void page_time_correct(struct ring *ring, const char *records)
{
	uint64_t kernel_ts = bytes_number(ring->page, 8);
	uint64_t ts = kernel_ts == ring->kernel_end_ts ? ring->end_ts : kernel_ts;

	memcpy(ring->page, &ts, sizeof(ts));
	for (const char *at = records; at < ring->page_end;) {
		uint64_t kind = bytes_number(at, 4) & 31, delta = bytes_number(at, 4) >> 5;
		uint64_t word = bytes_number(at + 4, 4), size = kind ? 4 + 4 * kind : 4 + word;

		if (kind > KBUFFER_TYPE_PADDING) {
			delta += word << 27;
			size = 8;
		}
		if (kind == KBUFFER_TYPE_TIME_STAMP)
			kernel_ts = ts = 0;
		if (kind == KBUFFER_TYPE_PADDING)
			size = 4 + word;
		else
			kernel_ts += delta;
		ts += delta;
		at += MIN(size, (size_t)(ring->page_end - at));
	}
	ring->end_ts = ts;
	ring->kernel_end_ts = kernel_ts;
}

/* kbuffer_missed_events() misses the flag if the page starts with a time stamp or padding. */
static void page_load(const struct merge *merge, struct ring *ring)
{
	unsigned int word_size = merge->source->word_size;
	uint64_t commit = bytes_number(ring->page + PAGE_COMMIT_OFFSET, word_size);
	size_t start = page_data_offset(word_size);
	size_t length = commit & COMMIT_LENGTH_MASK, room = merge->page_size - start;

	if (length > room) {
		ring_loss_add(ring, LOST_UNCOUNTED);
		return;
	}
	ring->page_end = ring->page + start + length;
	if ((commit & COMMIT_LOST_COUNTED) && room - length >= word_size)
		ring_loss_add(ring, (int64_t)(bytes_number(ring->page_end, word_size) & INT32_MAX));
	else if (commit & COMMIT_LOST)
		ring_loss_add(ring, LOST_UNCOUNTED);
	page_time_correct(ring, ring->page + start);
	if (kbuffer_load_subbuffer(ring->walker, ring->page) == 0)
		ring->data = kbuffer_read_event(ring->walker, &ring->ts);
}

/* Whether the ring's record lies within its page. */
static inline bool record_take(struct merge *merge, struct ring *ring)
{
	struct page_source *source = merge->source;

	if (!ring->data || ring->data > ring->page_end)
		return false;
	ring->size = kbuffer_event_size(ring->walker);
	if (source->time_shift)
		ring->ts = source->time_shift(source, ring - merge->rings, ring->ts);
	return ring->size <= (size_t)(ring->page_end - ring->data);
}

/* Reads pages until the ring has a valid record or is empty. */
static bool ring_fill(struct merge *merge, struct ring *ring)
{
	for (;;) {
		if (record_take(merge, ring))
			return true;
		if (ring->data) {
			ring_loss_add(ring, LOST_UNCOUNTED);
			merge->damaged_pages++;
		}
		ring->data = NULL;
		if (!merge->source->read(merge->source, ring - merge->rings, ring->page))
			return false;
		page_load(merge, ring);
	}
}

static bool ring_before(const struct ring *a, const struct ring *b)
{
	return a->ts < b->ts || (a->ts == b->ts && a < b);
}

static void top_pop(struct merge *merge)
{
	struct ring **heap = merge->heap, *ring = heap[0];
	size_t at = 0;

	merge->top_is_taken = false;
	ring->data = kbuffer_next_event(ring->walker, &ring->ts);
	if (!ring_fill(merge, ring))
		ring = heap[--merge->heap_count];
	for (size_t child = 1; child < merge->heap_count; at = child, child = 2 * at + 1) {
		if (child + 1 < merge->heap_count && ring_before(heap[child + 1], heap[child]))
			child++;
		if (!ring_before(heap[child], ring))
			break;
		heap[at] = heap[child];
	}
	heap[at] = ring;
}

uint64_t merge_damaged_pages(const struct merge *merge)
{
	return merge->damaged_pages;
}

void merge_refill(struct merge *merge)
{
	if (merge->top_is_taken)
		top_pop(merge);
	for (struct ring *ring = merge->rings; ring < merge->rings + merge->ring_count; ring++) {
		size_t at;

		if (ring->data || !ring_fill(merge, ring))
			continue;
		for (at = merge->heap_count++; at && ring_before(ring, merge->heap[(at - 1) / 2]);
		     at = (at - 1) / 2)
			merge->heap[at] = merge->heap[(at - 1) / 2];
		merge->heap[at] = ring;
	}
}

bool merge_next(struct merge *merge, uint64_t horizon, struct record *record)
{
	struct ring *ring;

	if (merge->top_is_taken)
		top_pop(merge);
	if (!merge->heap_count || merge->heap[0]->ts > horizon)
		return false;
	ring = merge->heap[0];
	*record = (struct record){ ring->ts, ring - merge->rings, ring->data, ring->size,
				   ring->lost };
	ring->lost = 0;
	merge->top_is_taken = true;
	return true;
}
