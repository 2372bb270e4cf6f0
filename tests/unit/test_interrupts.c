#include "ftctl/event/filter.h"
#include "ftctl/event/interrupts.h"
#include "support.h"

#define OWN_TID 777
#define IRQS_OFF 0x01
#define HARD EVENT_FLAG_HARDIRQ
#define SOFT EVENT_FLAG_SOFTIRQ
#define NMI EVENT_FLAG_NMI

static const struct hit {
	const struct arch *arch;
	bool is_kprobe;
	int flags;
	int interrupts; /* that it is to be taken for */
} hits[] = {
	{ &arch_x86_64, false, 0, 0 },
	{ &arch_x86_64, false, SOFT, SOFT },
	{ &arch_x86_64, false, HARD, HARD },
	{ &arch_x86_64, false, HARD | SOFT, HARD | SOFT },
	{ &arch_x86_64, false, NMI | HARD, NMI | HARD },
	{ &arch_x86_64, true, 0, 0 },
	{ &arch_x86_64, true, SOFT, SOFT },
	{ &arch_x86_64, true, HARD, HARD },
	{ &arch_riscv64, false, 0, 0 },
	{ &arch_riscv64, false, SOFT, SOFT },
	{ &arch_riscv64, false, HARD, HARD },
	{ &arch_riscv64, false, HARD | SOFT, HARD | SOFT },
	{ &arch_riscv64, true, NMI | HARD, 0 },
	{ &arch_riscv64, true, NMI | HARD | SOFT, SOFT },
};

static bool passes(struct arena *arena, const char *text, int tid, int flags)
{
	struct event_type type = { 0 };
	struct filter *filter;

	assert_ok(filter_parse(arena, text, 0, &filter));
	filter = filter_bind(arena, filter, &type, &(struct map){ 0 });
	return filter_accepts(filter, &(struct event){ .tid = tid, .flags = flags, .type = &type });
}

static void test_the_reader_and_the_filter_place_a_hit_alike(void **state)
{
	for (const struct hit *hit = hits; hit < hits + ARRAY_COUNT(hits); hit++) {
		const char *filter = interrupts_filter(*state, hit->arch);
		int flags = hit->flags | IRQS_OFF;

		assert_int_equal(interrupts_of(hit->arch, flags), hit->interrupts);
		assert_int_equal(passes(*state, filter, 1, flags), hit->interrupts != 0);
	}
}

static void test_only_a_tasks_own_hits_are_left_out(void **state)
{
	for (const struct hit *hit = hits; hit < hits + ARRAY_COUNT(hits); hit++) {
		const char *filter = interrupts_filter_without_task(*state, hit->arch, OWN_TID);

		assert_true(passes(*state, filter, 1, hit->flags));
		assert_int_equal(passes(*state, filter, OWN_TID, hit->flags), hit->interrupts != 0);
		assert_true(passes(*state, filter, 1, EVENT_FLAGS_OF_UPROBE));
		assert_false(passes(*state, filter, OWN_TID, EVENT_FLAGS_OF_UPROBE));
	}
}

static void test_the_ends_of_a_pair_agree(void **state)
{
	int mask = interrupts_shared_mask(&arch_riscv64, true);

	for (int place = 0; place <= (HARD | SOFT); place += HARD) {
		assert_int_equal((place | NMI | HARD) & mask, place & SOFT);
		assert_int_equal(place & mask, place & SOFT);
		assert_int_equal(place & interrupts_shared_mask(&arch_riscv64, false), place);
		assert_int_equal(place & interrupts_shared_mask(&arch_x86_64, true), place);
	}
}

static void test_a_recording_needs_no_processor(void **state)
{
	for (const struct hit *hit = hits; hit < hits + ARRAY_COUNT(hits); hit++) {
		struct event_type type = { .is_dynamic = hit->is_kprobe };
		struct event event = { .flags = hit->flags, .type = &type };

		assert_int_equal(event_is_in_hard_interrupt(&event), (hit->interrupts & HARD) != 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_the_reader_and_the_filter_place_a_hit_alike),
					    TEST(test_only_a_tasks_own_hits_are_left_out),
					    TEST(test_the_ends_of_a_pair_agree),
					    TEST(test_a_recording_needs_no_processor) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
