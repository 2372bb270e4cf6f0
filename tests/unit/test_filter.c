#include "ftctl/base/buffer.h"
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

static struct filter *tree_make(struct arena *arena, int depth)
{
	static const char *const names[] = { "common_pid", "CPU", "common_flags" };
	struct filter *node = arena_make(arena, struct filter);

	node->kind = depth ? random_below(FILTER_COMPARE + 1) : FILTER_COMPARE;
	if (node->kind != FILTER_COMPARE)
		node->left = tree_make(arena, depth - 1);
	if (node->kind == FILTER_AND || node->kind == FILTER_OR)
		node->right = tree_make(arena, depth - 1);
	node->field_name = random_among(names);
	node->comparison = random_below(COMPARE_GLOB);
	node->number = random_below(4);
	node->literal = arena_printf(arena, "%d", (int)node->number);
	return node;
}

static void test_printed_filters_decide_alike(void **state)
{
	struct event_type type = { 0 };

	for (int round = 0; round < 300; round++) {
		struct filter *made = tree_make(*state, 5), *parsed;

		assert_ok(filter_text_parse(*state, filter_text(*state, made), &parsed));
		parsed = filter_bind(*state, parsed, &type, &(struct map){ 0 });
		for (int bits = 0; bits < 64; bits++) {
			struct event event = { 0, bits & 3, bits >> 2 & 3, bits >> 4,
					       .type = &type };

			assert_int_equal(filter_accepts(parsed, &event),
					 filter_accepts(made, &event));
		}
	}
}

/* A recording saves its filter with longer names and more blanks than the user typed. */
static void test_the_longest_filter_can_be_saved(void **state)
{
	auto_buffer struct buffer typed = { 0 };
	struct filter *filter;

	buffer_add_repeated(&typed, '!', 64);
	buffer_add_text(&typed, "comm!~a");
	while (typed.length < 4088)
		buffer_add_text(&typed, "||tid&1");
	assert_ok(filter_parse(*state, buffer_text(&typed), 0, &filter));
	filter = filter_bind(*state, filter, &(struct event_type){ 0 }, &(struct map){ 0 });
	assert_ok(filter_text_parse(*state, filter_text(*state, filter), &filter));
}

static void test_unsigned_is_above_every_negative_number(void **state)
{
	struct event_type type = { 0 };
	struct filter *filter;

	assert_ok(filter_parse(*state, "common_flags > -1", 0, &filter));
	filter = filter_bind(*state, filter, &type, &(struct map){ 0 });
	assert_true(filter_accepts(filter, &(struct event){ .type = &type }));
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_trees), TEST(test_faults_are_located),
					    TEST(test_printed_filters_decide_alike),
					    TEST(test_the_longest_filter_can_be_saved),
					    TEST(test_unsigned_is_above_every_negative_number) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
