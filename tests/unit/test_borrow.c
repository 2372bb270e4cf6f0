/* The notes of borrowed settings. */
#include "ftctl/plan/borrow.h"
#include "support.h"

static void test_released_note_is_read(void **state)
{
	old_setting_list read = borrow_note_read(
		*state, "u8 set_graph_function_was_217666735f72656164; u8 max_graph_depth_was_30");

	assert_int_equal(read.count, 2);
	assert_string_equal(read.items[0].file, GRAPH_LIST_FILE);
	assert_string_equal(read.items[0].was, "!vfs_read");
	assert_string_equal(read.items[1].file, "max_graph_depth");
	assert_string_equal(read.items[1].was, "0");
}

static void test_probe_note_keeps_its_form(void **state)
{
	struct old_setting settings[] = { { "max_graph_depth", "0" }, { "tracing_on", "1" } };

	assert_string_equal(borrow_note_probe_make(*state, &(old_setting_list){ settings, 2 }),
			    "kernel_halt part1=\\\"max_graph_depth_was_30.tracing_on_was_31\"");
}

/* The patterns' lengths put the cut between two parts at every place in a name. */
static void test_probe_note_is_read_back(void **state)
{
	for (int length = 1; length < 130; length++) {
		struct old_setting settings[] = {
			{ GRAPH_LIST_FILE, arena_printf(*state, "!%0*d", length, 7) },
			{ "set_ftrace_pid", "" },
			{ "options/function-fork", "0" },
		};
		old_setting_list noted = { settings, ARRAY_COUNT(settings) };
		const char *body = borrow_note_probe_make(*state, &noted);
		old_setting_list read = borrow_note_read(*state, body);
		string_list words = text_split(*state, body, " ");

		vector_each(word, &words)
			assert_true(strlen(text_last_part(*word, '=')) <= 63);
		assert_int_equal(read.count, noted.count);
		for (size_t i = 0; i < noted.count; i++) {
			assert_string_equal(read.items[i].file, settings[i].file);
			assert_string_equal(read.items[i].was, settings[i].was);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_released_note_is_read),
					    TEST(test_probe_note_keeps_its_form),
					    TEST(test_probe_note_is_read_back) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
