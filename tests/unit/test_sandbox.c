/* The helper process, with a parser in libtraceevent's place that does what its input says. */
#include <event-parse.h>
#include <signal.h>

#include "../../src/tracefile/format_sandbox.h"
#include "support.h"

enum tep_errno tep_parse_format(struct tep_handle *tep, struct tep_event **eventp, const char *buf,
				unsigned long size, const char *sys)
{
	if (text_equal(buf, "crash"))
		raise(SIGKILL);
	for (volatile bool stalls = text_equal(buf, "stall"); stalls;)
		;
	return TEP_ERRNO__PARSE_EVENT_FAILED;
}

static bool survives(struct format_sandbox *sandbox, const char *text)
{
	return format_sandbox_survives(sandbox, &(struct dat_format){ "test", text }, false);
}

static void test_it_outlasts_crashes_and_gives_up_after_stalls(void **state)
{
	struct format_sandbox *sandbox = format_sandbox_new(*state);

	for (int i = 0; i < 5; i++) {
		assert_true(survives(sandbox, "harmless"));
		assert_false(survives(sandbox, "crash"));
	}
	assert_false(survives(sandbox, "stall"));
	assert_true(survives(sandbox, "harmless"));
	assert_false(survives(sandbox, "stall"));
	assert_false(survives(sandbox, "harmless"));
}

static void test_the_longest_format(void **state)
{
	struct format_sandbox *sandbox = format_sandbox_new(*state);

	assert_true(survives(sandbox, arena_printf(*state, "%*s", FORMAT_SIZE_MAX, "")));
	assert_false(survives(sandbox, arena_printf(*state, "%*s", FORMAT_SIZE_MAX + 1, "")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_it_outlasts_crashes_and_gives_up_after_stalls),
		TEST(test_the_longest_format)
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
