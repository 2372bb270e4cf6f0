/* The parts of a profile that need no kernel: address spaces, waits, and shares of functions. */
#include "../../src/profile/functions.h"
#include "../../src/profile/waits.h"
#include "../../src/stacks/regions.h"
#include "support.h"

#define SPACE_SIZE 64

/* Beside a model that has a cell for each address. */
static void new_regions_replace_old_ones(void **state)
{
	struct {
		void *holds;
		uint64_t offset;
	} cells[SPACE_SIZE] = { 0 };
	struct regions regions = { 0 };

	for (int round = 0; round < 2000; round++) {
		uint64_t start = random_below(SPACE_SIZE);
		struct region added = { start,
					start + 1 + random_below(MIN(SPACE_SIZE - start, 12)),
					random_below(1000), arena_make(*state, char) };

		region_add(&regions, added);
		for (uint64_t at = start; at < added.end; at++) {
			cells[at].holds = added.holds;
			cells[at].offset = added.offset + at - start;
		}
		for (uint64_t at = 0; at < SPACE_SIZE; at++) {
			const struct region *found = region_find(&regions, at);

			assert_ptr_equal(found ? found->holds : NULL, cells[at].holds);
			if (found)
				assert_int_equal(found->offset + at - found->start,
						 cells[at].offset);
		}
	}
	regions_clear(&regions);
}

/* The names are innermost first. */
static const struct position *position_of(struct weights *weights, const char *names)
{
	string_list list = text_split(weights->arena, names, " ");
	struct frame *frames = arena_alloc(weights->arena, list.count * sizeof(*frames));

	for (size_t i = 0; i < list.count; i++)
		frames[i] = (struct frame){ .address = *list.items[i], .name = list.items[i] };
	return position_keep(weights, (struct position){ "task", { frames, list.count } });
}

static struct weights *weights_new(struct arena *arena)
{
	struct weights *weights = arena_make(arena, struct weights);

	weights_start(arena, weights);
	return weights;
}

static void a_wait_is_sleep_until_the_wakeup(void **state)
{
	struct weights *weights = weights_new(*state);
	struct waits *waits = arena_make(*state, struct waits);
	const struct position *position = position_of(weights, "read main");

	waits_start(waits, weights);
	wait_end(waits, 7, 50);
	wait_begin(waits, 7, 100, position, true);
	wait_begin(waits, 8, 110, position, false);
	wait_wake(waits, 7, 400);
	wait_wake(waits, 8, 410);
	wait_end(waits, 7, 420);
	assert_int_equal(weights->amounts[STATE_SLEEPING], 300);
	assert_int_equal(weights->amounts[STATE_RUNNABLE], 20);

	waits_end_all(waits, 1110);
	assert_int_equal(weights->amounts[STATE_SLEEPING], 300);
	assert_int_equal(weights->amounts[STATE_RUNNABLE], 1020);
	assert_int_equal(waits->count, 2);

	wait_begin(waits, 7, 2000, position, true);
	assert_int_equal(waits_drop_all(waits), 1);
	wait_end(waits, 7, 9000);
	assert_int_equal(weights->amounts[STATE_SLEEPING], 300);
}

static void a_recursive_function_counts_once(void **state)
{
	struct weights *weights = weights_new(*state);
	pointer_list sorted, functions;
	string_list rows = { 0 };

	for (int i = 0; i < 5; i++)
		weight_add(weights, STATE_RUNNING, position_of(weights, "leaf walk walk main"),
			   NULL, 1);
	weight_add(weights, STATE_RUNNING, position_of(weights, "walk walk main"), NULL, 2);
	weight_add(weights, STATE_RUNNING, position_of(weights, "main"), NULL, 1);
	sorted = weights_sorted(weights, *state);
	assert_int_equal(sorted.count, 3);
	functions = functions_sum(*state, &sorted);
	vector_each(entry, &functions) {
		const struct function_share *share = *entry;

		strings_printf(*state, &rows, "%s %" PRIu64 " %" PRIu64, share->name, share->own,
			       share->total);
	}
	assert_string_equal(text_join(*state, &rows, ", "), "leaf 5 5, walk 2 7, main 1 8");
}

static void a_function_has_an_own_share_only_where_it_is_called(void **state)
{
	struct weights *weights = weights_new(*state);
	pointer_list sorted, functions;

	for (int i = 0; i < 5; i++) {
		struct frame frames[] = { { .name = "step", .is_inlined = i < 2 },
					  { .name = "main" } };

		weight_add(weights, STATE_RUNNING,
			   position_keep(weights, (struct position){ "task", { frames, 2 } }), NULL,
			   1);
	}
	sorted = weights_sorted(weights, *state);
	functions = functions_sum(*state, &sorted);
	vector_each(entry, &functions) {
		const struct function_share *share = *entry;

		assert_int_equal(share->own, text_equal(share->name, "step") ? 3 : 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(new_regions_replace_old_ones),
		TEST(a_wait_is_sleep_until_the_wakeup),
		TEST(a_recursive_function_counts_once),
		TEST(a_function_has_an_own_share_only_where_it_is_called),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
