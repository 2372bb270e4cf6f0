#include "../../src/cli/options.h"
#include "support.h"

/* A command as it was released, and after it has gained options in two steps. */
#define RELEASED "command start stop stop-on-loss"
#define LATER RELEASED " | count step cpus | string-size summary sum"

static struct error *parse(struct arena *arena, const char *names, const char *line,
			   struct settings *settings)
{
	string_list words = text_split(arena, arena_printf(arena, "ftctl %s", line), " ");

	*settings = (struct settings){ 0 };
	return options_parse(arena, names, (int)words.count, (char **)words.items, settings);
}

static void test_new_options_take_no_abbreviation(void **state)
{
	static const char *const versions[] = { RELEASED, LATER };
	struct settings settings;

	for (size_t i = 0; i < ARRAY_COUNT(versions); i++) {
		assert_ok(parse(*state, versions[i], "--c ls --sta=a --stop b --stop- --col never",
				&settings));
		assert_string_equal(settings.shell_command, "ls");
		assert_string_equal(settings.start, "a");
		assert_string_equal(settings.stop, "b");
		assert_true(settings.script.stops_on_loss);
		assert_int_equal(settings.colour, COLOUR_NEVER);
		assert_refused(parse(*state, versions[i], "--sto a", &settings),
			       "--stop or --stop-on-loss");
	}
}

static void test_new_options_have_the_abbreviations_that_are_left(void **state)
{
	struct settings settings;

	assert_ok(parse(*state, LATER, "--cou 3 --ste=4 --str 5 --sum f --summ -C1", &settings));
	assert_int_equal(settings.objtrace.count, 3);
	assert_int_equal(settings.aggregate.step, 4);
	assert_int_equal(settings.string_size, 5);
	assert_string_equal(settings.aggregate.value, "f");
	assert_true(settings.summary);
	assert_int_equal(settings.cpus.count, 1);
	assert_refused(parse(*state, LATER, "--su", &settings), "--summary or --sum");
}

static void test_the_older_of_two_new_options_wins(void **state)
{
	struct settings settings;

	assert_ok(parse(*state, "all | tree | top", "--t --to 2", &settings));
	assert_true(settings.tree);
	assert_int_equal(settings.aggregate.top, 2);
	assert_ok(parse(*state, "| count", "--co always", &settings));
	assert_int_equal(settings.colour, COLOUR_ALWAYS);
}

static void test_a_whole_name_takes_no_abbreviation(void **state)
{
	struct settings settings;

	assert_ok(parse(*state, "stop-on-loss | stop", "--stop", &settings));
	assert_true(settings.script.stops_on_loss);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_new_options_take_no_abbreviation),
		TEST(test_new_options_have_the_abbreviations_that_are_left),
		TEST(test_the_older_of_two_new_options_wins),
		TEST(test_a_whole_name_takes_no_abbreviation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
