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

/* What Linux 7.3 lists, and what removes it. */
static void test_hists_that_read_back_changed(void **state)
{
	static const char *const cases[][2] = {
		{ "hist:keys=common_cpucommon_cpu,a:sort=common_cpucommon_cpu:size=128 [active]",
		  "hist:keys=common_cpu,a:sort=common_cpu:size=128" },
		{ "hist:keys=common_cpucpu:a=common_cpucommon_cpu,b=common_cpus",
		  "hist:keys=cpu:a=common_cpu,b=common_cpus" },
		{ "hist:keys=a.buckets=8,b.log2:sort=a.buckets=8.descending,b.log2:size=128",
		  "hist:keys=a.buckets=8,b.log2:sort=a.descending,b:size=128" },
		{ "hist:keys=common_cpu if s == \"common_cpucpu::sort=a.b\"",
		  "hist:keys=common_cpu if s == \"common_cpucpu::sort=a.b\"" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(*trigger_lines(*state, cases[i][0]).items, cases[i][1]);
}

static void test_a_capture_holds_a_module_once_and_first(void **state)
{
	struct plan *plan = plan_new_capture(*state, "0001abcd");
	struct event_name event = { "nbd", "nbd_send_request" };

	plan_trigger(plan, (struct arming){ plan->instance, PHASE_START }, event, "traceon", NULL);
	plan_trigger(plan, (struct arming){ plan->instance, PHASE_ARM }, event, "stacktrace", NULL);
	assert_int_equal(plan->steps[PHASE_ARM].count, 2);
	assert_string_equal(plan->steps[PHASE_ARM].items->text,
			    "disable_event:nbd:nbd_send_request:0");
	assert_null(trigger_module_hold(*state, (struct event_name){ "sched", "sched_switch" }));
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
					    TEST(test_hists_that_read_back_changed),
					    TEST(test_a_capture_holds_a_module_once_and_first),
					    TEST(test_dry_run_quotes_and_appends) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
