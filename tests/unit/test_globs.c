#include <fnmatch.h>

#include "../../src/objtrace/globs.h"
#include "support.h"

struct kernel {
	traceable_list all;
	string_list wanted;
	struct map known;
};

static void function_add(struct arena *arena, struct kernel *kernel, const char *name,
			 bool is_wanted)
{
	if (!map_add(arena, &kernel->known, name))
		return;
	vector_push(arena, &kernel->all, (struct traceable_function){ name });
	if (is_wanted)
		vector_push(arena, &kernel->wanted, name);
}

static const char *name_make(struct arena *arena)
{
	static const char *const words[] = { "ip",    "tcp",   "skb",
					     "rcv",   "queue", "alloc",
					     "v6",    "do",    "xmit",
					     "Flush", "lock",  "netfilter_hook_with_a_long_name" };
	const char *name = random_among(words);

	for (uint64_t more = random_below(5); more; more--)
		name = arena_printf(arena, "%s_%s", name, random_among(words));
	return name;
}

static void test_globs_match_their_names_and_few_others(void **state)
{
	struct kernel kernel = { 0 };
	name_glob_list globs;
	size_t covered = 0;

	for (int i = 0; i < 4000; i++)
		function_add(*state, &kernel, name_make(*state), !random_below(4));
	globs = globs_cover(*state, kernel.wanted, &kernel.all);
	vector_each(glob, &globs) {
		size_t matches = 0;

		vector_each(function, &kernel.all)
			matches += fnmatch((*glob)->text, function->name, 0) == 0;
		assert_in_range((*glob)->names.count, GLOB_NAMES_MIN, matches);
		assert_in_range(matches, 1, (*glob)->names.count * GLOB_MATCHES_PER_NAME);
	}
	vector_each(name, &kernel.wanted) {
		size_t owners = 0;

		vector_each(glob, &globs) {
			if (!map_get(&(*glob)->names, *name))
				continue;
			assert_int_equal(fnmatch((*glob)->text, *name, 0), 0);
			owners++;
		}
		assert_in_range(owners, 0, 1);
		covered += owners;
	}
	assert_in_range(covered, kernel.wanted.count / 2, kernel.wanted.count);
}

static void test_a_family_is_one_glob(void **state)
{
	struct kernel kernel = { 0 };
	name_glob_list globs;

	for (int i = 0; i < 8; i++)
		function_add(*state, &kernel,
			     arena_printf(*state, "tcp_%d%.*s", i % 2, i, "xxxxxxxx"), true);
	function_add(*state, &kernel, "udp_0", false);
	globs = globs_cover(*state, kernel.wanted, &kernel.all);
	assert_int_equal(globs.count, 1);
	assert_string_equal((*globs.items)->text, "tcp_[01]*");
	kernel.wanted.count--;
	assert_int_equal(globs_cover(*state, kernel.wanted, &kernel.all).count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_globs_match_their_names_and_few_others),
					    TEST(test_a_family_is_one_glob) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
