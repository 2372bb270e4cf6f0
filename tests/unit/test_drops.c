/* The bounds on what a full table has lost, for each order of counts and records. */
#include "ftctl/request/drops.h"
#include "support.h"

#define AT(ms) ((ms)*NS_PER_MS)

static void hits_rescue(struct drops *drops, unsigned int count, uint64_t ts)
{
	for (unsigned int i = 0; i < count; i++)
		drops_rescue(drops, ts);
}

static void lost_check(const struct drops *drops, uint64_t count, uint64_t least, uint64_t most)
{
	assert_int_equal(drops_lost(drops, count).least, least);
	assert_int_equal(drops_lost(drops, count).most, most);
}

static void all_are_lost_until_hits_are_recorded(void **state)
{
	struct drops drops = { 0 };

	lost_check(&drops, 616, 616, 616);
	assert_false(drops_are_settled(&drops));
	drops_record(&drops, 616, AT(100));
	lost_check(&drops, 700, 616, 700);
	lost_check(&drops, 10, 10, 10);
}

static void a_count_of_none_settles_it(void **state)
{
	struct drops drops;

	drops_record(&drops, 0, AT(100));
	drops_count(&drops, 0, AT(110), AT(120));
	assert_true(drops_are_settled(&drops));
	lost_check(&drops, 5000, 0, 0);
}

/* 640 are lost, and the kernel counted 10 of the 30 hits that came while it was read. */
static void a_burst_leaves_bounds_until_a_quiet_count(void **state)
{
	struct drops drops;

	drops_record(&drops, 600, AT(900));
	drops_count(&drops, 900, AT(1000), AT(1200));
	hits_rescue(&drops, 250, AT(950));
	drops_pass(&drops, AT(1100));
	lost_check(&drops, 900, 600, 650);
	hits_rescue(&drops, 30, AT(1150));
	hits_rescue(&drops, 100, AT(1250));
	drops_pass(&drops, AT(1300));
	lost_check(&drops, 1020, 620, 650);
	assert_false(drops_are_settled(&drops));

	drops_count(&drops, 1020, AT(2000), AT(2200));
	drops_pass(&drops, AT(2300));
	lost_check(&drops, 1020, 640, 640);
	assert_true(drops_are_settled(&drops));
}

/* Hits that the count may lack must not make up for those that it has. */
static void late_hits_do_not_hide_a_loss(void **state)
{
	struct drops drops;

	drops_record(&drops, 0, AT(900));
	drops_count(&drops, 50, AT(1000), AT(1200));
	hits_rescue(&drops, 1, AT(999));
	hits_rescue(&drops, 500, AT(1199));
	drops_pass(&drops, AT(1300));
	lost_check(&drops, 550, 0, 50);
}

static void a_new_row_shows_that_none_was_lost(void **state)
{
	struct drops drops;

	drops_record(&drops, 0, AT(900));
	drops_row_note(&drops, AT(910));
	drops_recording_confirm(&drops, AT(950));
	drops_count(&drops, 50, AT(1000), AT(1200));
	drops_row_note(&drops, AT(940));
	lost_check(&drops, 50, 0, 50);
	drops_row_note(&drops, AT(960));
	lost_check(&drops, 50, 0, 0);

	/* One more is dropped than the reader finds. */
	hits_rescue(&drops, 50, AT(1100));
	drops_count(&drops, 51, AT(5000), AT(5200));
	drops_pass(&drops, UINT64_MAX);
	lost_check(&drops, 51, 1, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_are_lost_until_hits_are_recorded),
		cmocka_unit_test(a_count_of_none_settles_it),
		cmocka_unit_test(a_burst_leaves_bounds_until_a_quiet_count),
		cmocka_unit_test(late_hits_do_not_hide_a_loss),
		cmocka_unit_test(a_new_row_shows_that_none_was_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
