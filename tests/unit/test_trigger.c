#include "ftctl/kernel/trigger.h"
#include "support.h"

static void test_removal_text(void **state)
{
	static const char *const cases[][2] = {
		{ "traceon:count=1 if pid == 1", "!traceon" },
		{ "enable_event:sched:sched_switch:unlimited", "!enable_event:sched:sched_switch" },
		{ "hist:keys=a:size=2048 if a  == 1", "!hist:keys=a:size=2048 if a  == 1" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(trigger_removal(*state, cases[i][0]), cases[i][1]);
}

static void test_file_lines(void **state)
{
	string_list lines = trigger_lines(
		*state, "# Available triggers:\nhist:keys=a [paused]\nsnapshot:unlimited\n");

	assert_string_equal(text_join(*state, &lines, "|"), "hist:keys=a|snapshot:unlimited");
}

static void test_dry_run_quotes_and_appends(void **state)
{
	struct plan *plan = plan_new(*state, NULL);
	auto_buffer struct buffer out = { 0 };

	plan_trigger(plan, (struct arming){ NULL, PHASE_ARM }, (struct event_name){ "a", "b" },
		     "traceon", "COMM == \"it's $x\"");
	plan_print_shell(plan, "/t", &out);
	assert_string_equal(buffer_text(&out),
			    "echo 'traceon if COMM == \"it'\\''s $x\"' >> /t/events/a/b/trigger\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_removal_text), TEST(test_file_lines),
					    TEST(test_dry_run_quotes_and_appends) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
