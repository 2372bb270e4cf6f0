#include "ftctl/event/filter.h"
#include "support.h"

static const char *tree_text(struct arena *arena, const struct filter *node)
{
	if (node->kind == FILTER_COMPARE)
		return arena_printf(arena, "%s%s%s", node->operand,
				    comparison_symbol(node->comparison), node->literal);
	if (node->kind == FILTER_NOT)
		return arena_printf(arena, "not(%s)", tree_text(arena, node->left));
	return arena_printf(arena, "%s(%s,%s)", node->kind == FILTER_AND ? "and" : "or",
			    tree_text(arena, node->left), tree_text(arena, node->right));
}

static void test_trees(void **state)
{
	static const char *const cases[][2] = {
		{ "a==1||b>2&&!(c&4)", "or(a==1,and(b>2,not(c&4)))" },
		{ " ( a == 1 || b < 2 ) && c ~ 'x\"y' \r\n", "and(or(a==1,b<2),c~x\"y)" },
		{ "((struct bio *)arg1)->bi_opf & 1", "((struct bio *)arg1)->bi_opf&1" },
		{ "p->n>=-3", "p->n>=-3" },
		{ "name !~ \"a*\"", "not(name~a*)" },
	};
	struct filter *filter;

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
		assert_ok(filter_parse(*state, cases[i][0], 0, &filter));
		assert_string_equal(tree_text(*state, filter), cases[i][1]);
	}
}

static void test_faults_are_located(void **state)
{
	struct filter *filter;

	assert_int_equal(assert_refused(filter_parse(*state, "if a = 1", 2, &filter), "one of =="),
			 5);
	assert_int_equal(
		assert_refused(filter_parse(*state, "a == \"b", 0, &filter), "closing quote"), 5);
	assert_refused(filter_parse(*state, "a == \u201cb\u201d", 0, &filter), "curly");
	assert_refused(filter_parse(*state, "(a == 1", 0, &filter), ")");
	assert_refused(filter_parse(*state, "", 0, &filter), "a field");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_trees), TEST(test_faults_are_located) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
