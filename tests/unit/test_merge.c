#include "ftctl/event/merge.h"
#include "support.h"

#define PAGE_SIZE 4096
#define RING_COUNT 37
#define PAGES_PER_RING 3
#define RECORDS_PER_PAGE 50

/* Ring r has a record at each time that is r modulo the number of rings. */
struct rings {
	struct page_source source;
	int pages_read[RING_COUNT];
	uint64_t commit_flags; /* of each ring's second page */
};

static bool page_make(struct page_source *self, size_t index, void *page)
{
	struct rings *rings = container_of(self, struct rings, source);
	uint64_t number = rings->pages_read[index], *head = page;
	uint32_t *words = (uint32_t *)(head + 2);

	if (number == PAGES_PER_RING)
		return false;
	rings->pages_read[index]++;
	head[0] = index + number * RECORDS_PER_PAGE * RING_COUNT;
	head[1] = RECORDS_PER_PAGE * UINT64_C(12) | (number == 1 ? rings->commit_flags : 0);
	for (int i = 0; i < RECORDS_PER_PAGE; i++, words += 3) {
		words[0] = 2 | (i ? RING_COUNT << 5 : 0);
		words[1] = words[2] = index;
	}
	words[0] = 12;
	words[1] = 0;
	return true;
}

static int64_t drain(struct arena *arena, uint64_t commit_flags)
{
	struct rings rings = { { page_make, 8 }, .commit_flags = commit_flags };
	struct merge *merge = merge_new(arena, &rings.source, RING_COUNT, PAGE_SIZE);
	struct record record;
	uint64_t next = 0;
	int64_t lost = 0;

	for (uint64_t horizon = 999; horizon < 9999; horizon += 1000) {
		merge_refill(merge);
		while (merge_next(merge, horizon, &record)) {
			assert_int_equal(record.ts, next++);
			assert_true(record.ts <= horizon);
			assert_int_equal(*record.data, record.ring);
			assert_true(!record.lost || record.ts / RING_COUNT == RECORDS_PER_PAGE);
			lost += record.lost;
		}
	}
	assert_int_equal(next, RING_COUNT * PAGES_PER_RING * RECORDS_PER_PAGE);
	return lost;
}

static void test_order(void **state)
{
	assert_int_equal(drain(*state, 0), 0);
}

/* 6.1 extends the flags through the upper half of the word, and 6.12 does not. */
static void test_loss_is_placed(void **state)
{
	assert_int_equal(drain(*state, UINT64_C(0xffffffffc0000000)), 12 * RING_COUNT);
	assert_int_equal(drain(*state, UINT64_C(0xc0000000)), 12 * RING_COUNT);
	assert_int_equal(drain(*state, UINT64_C(0x80000000)), LOST_UNCOUNTED * RING_COUNT);
}

/* One page, read in two parts. Each has 100 ns in padding, and then a record 1 ns later. */
static bool part_make(struct page_source *self, size_t index, void *page)
{
	int *count = container_of(self, struct rings, source)->pages_read;
	uint32_t words[] = { 5000 + *count, 0, 20, 0, 29 | 100 << 5, 4, 2 | 1 << 5, 0, 0 };

	memcpy(page, words, sizeof(words));
	return ++*count <= 2;
}

static void test_padding_keeps_its_time(void **state)
{
	struct rings rings = { { part_make, 8 } };
	struct merge *merge = merge_new(*state, &rings.source, 1, PAGE_SIZE);
	struct record record;

	merge_refill(merge);
	assert_true(merge_next(merge, UINT64_MAX, &record));
	assert_int_equal(record.ts, 5101);
	assert_true(merge_next(merge, UINT64_MAX, &record));
	assert_int_equal(record.ts, 5202);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_padding_keeps_its_time), TEST(test_order),
					    TEST(test_loss_is_placed) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
