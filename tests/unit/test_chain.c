#include "../../src/why/chain.h"
#include "support.h"

#define UPPER_HALF UINT64_C(0xffffffff00000000)

enum way {
	WAY_FPROBE,	   /* only what looks like an error has a value */
	WAY_RETURN_PROBES, /* only the watched functions have one */
};

struct scene {
	struct arena *arena;
	enum way way;
	bool value_comes_first;
	struct call_tree *tree;
	struct map callees;
};

/* A name's start says what the function returns. */
static struct callee *callee_get(struct scene *scene, const char *name)
{
	struct callee *callee = map_get(&scene->callees, name);

	if (callee)
		return callee;
	callee = arena_init(scene->arena, struct callee, name, RESULT_INT);
	if (text_after(name, "void"))
		callee->result = RESULT_NONE;
	else if (text_after(name, "ptr"))
		callee->result = RESULT_LONG;
	else if (strchr(name, '.'))
		callee->result = RESULT_UNTYPED;
	callee->has_fprobe = scene->way == WAY_FPROBE;
	callee->is_probe_handler = text_equal(name, "void_handler");
	callee->has_error_parameter = strstr(name, "_err") != NULL;
	map_put(scene->arena, &scene->callees, name, callee);
	return callee;
}

/* A return probe's handler is in the graph, and an fprobe's is not. */
static void value_play(struct scene *scene, struct callee *callee, uint64_t value, int depth)
{
	struct callee *handler = callee_get(scene, "void_handler");

	if (scene->way == WAY_RETURN_PROBES)
		call_tree_enter(scene->tree, handler, depth);
	call_tree_value(scene->tree, callee, value);
	if (scene->way == WAY_RETURN_PROBES)
		call_tree_leave(scene->tree, handler, depth);
}

/* Plays "NAME[=VALUE][(CALL CALL...)]". A function with no value returns 0, and one with ? is
 * unwatched. */
static struct callee *call_play(struct scene *scene, const char **at, int depth)
{
	size_t length = strcspn(*at, "=?() ");
	struct callee *callee = callee_get(scene, arena_strndup(scene->arena, *at, length));
	uint64_t value = 0;
	bool is_recorded;

	*at += length;
	is_recorded = !token_take(at, "?") && callee->result != RESULT_NONE;
	if (token_take(at, "="))
		value = strtoll(*at, (char **)at, 0);
	if (callee->result == RESULT_INT)
		value &= ~UPPER_HALF;
	if (scene->way == WAY_FPROBE)
		is_recorded = (int32_t)value < 0 && (int32_t)value > -4096;
	call_tree_enter(scene->tree, callee, depth);
	if (token_take(at, "("))
		while (!token_take(at, ")"))
			call_play(scene, at, depth + 1);
	if (is_recorded && scene->value_comes_first)
		value_play(scene, callee, value, depth + 1);
	call_tree_leave(scene->tree, callee, depth);
	if (is_recorded && !scene->value_comes_first)
		value_play(scene, callee, value, depth);
	return callee;
}

/* "LINK LINK", or with a doubt "LINK LINK; DOUBT: SUSPECT SUSPECT[; watch FUNCTION FUNCTION]". */
static const char *chain_text(struct arena *arena, const struct chain *chain)
{
	static const char *const doubts[DOUBT_COUNT] = {
		[DOUBT_UNWATCHED] = "unwatched", [DOUBT_RETRIED] = "retried",
		[DOUBT_UNTYPED] = "untyped",	 [DOUBT_POINTER] = "pointer",
		[DOUBT_DEEP] = "deep",		 [DOUBT_NO_GRAPH] = "no graph",
	};
	const char *text = callees_join(arena, &chain->links, " ");

	if (chain->doubt)
		text = arena_printf(arena, "%s; %s: %s", text, doubts[chain->doubt],
				    callees_join(arena, &chain->suspects, " "));
	if (chain->unwatched.count)
		text = arena_printf(arena, "%s; watch %s", text,
				    callees_join(arena, &chain->unwatched, " "));
	return text;
}

/* The outermost call fails with EINVAL. Its values come before its returns, and then after. */
static void way_check(struct arena *arena, enum way way, int depth, const char *calls,
		      const char *wanted)
{
	for (int order = 0; order < 2; order++) {
		struct scene scene = { arena, way, order, call_tree_new() };
		const char *at = calls;
		struct callee *root = call_play(&scene, &at, depth);
		struct chain chain = call_tree_link(scene.tree, arena, root, depth, EINVAL);

		call_tree_free(scene.tree);
		assert_string_equal(at, "");
		assert_string_equal(chain_text(arena, &chain), wanted);
	}
}

static void check(struct arena *arena, const char *calls, const char *wanted)
{
	way_check(arena, WAY_FPROBE, 0, calls, wanted);
	way_check(arena, WAY_RETURN_PROBES, 0, calls, wanted);
}

static void test_a_chain_starts_where_the_error_began(void **state)
{
	check(*state, "a=-22", "a");
	check(*state, "a=-22(b c=-22(d ptr=-22(e)) f)", "ptr c a");
	check(*state, "a=-22(b=-22(c=-22) d=-22(e=-22))", "e d a");
}

static void test_handled_errors_are_left_out(void **state)
{
	check(*state, "a=-22(b(c=-22))", "a");
	check(*state, "a=-22(b=-2(c=-22))", "a");
	check(*state, "a=-22(b=-22(c) d=-2)", "b a");
	/* c belongs to the first call of b. */
	check(*state, "a=-22(b(c=-22) b=-22)", "b a");
}

static void test_void_functions_pass_nothing_on(void **state)
{
	check(*state, "a=-22(b=-22 void=-22)", "b a");
	check(*state, "a=-22(void=-22(b=-22))", "a");
}

static void test_a_pointer_is_an_error_only_in_all_its_bits(void **state)
{
	check(*state, "a=-22(ptr=0xffffffea)", "a");
	check(*state, "a=-22(ptr=-0x100000016)", "a");
}

static void test_a_failure_before_a_success_is_a_doubt(void **state)
{
	check(*state, "a=-22(b=-22 b)", "a; retried: b");
	check(*state, "a=-22(b=-22 b b)", "a; retried: b");
	check(*state, "a=-22(c=-22 b=-22 b)", "a; retried: b c");
	check(*state, "a=-22(b=-22 c=-22 b)", "c a");
	check(*state, "a=-22(b=-2 b)", "a");
}

static void test_a_function_with_no_type_needs_evidence(void **state)
{
	check(*state, "a=-22(b.isra.0=-22)", "a; untyped: b.isra.0");
	check(*state, "a=-22(c=-22 b.isra.0=-22(d.isra.0=-22))", "c a");
	check(*state, "a=-22(b.isra.0=-22(c=-22))", "c b.isra.0 a");
	check(*state, "a=-22(b.isra.0=0xffffffea(c=1))", "b.isra.0 a");
	check(*state, "a=-22(b.isra.0=-22(c void))", "b.isra.0 a");
	check(*state, "a=-22(b.isra.0=-22(void=-22))", "a; untyped: b.isra.0");
	way_check(*state, WAY_FPROBE, 0, "a=-22(b.isra.0=-22(c void=-22))", "a; untyped: b.isra.0");
	check(*state, "a=-22(a.part.0=-22)", "a.part.0 a");
	check(*state, "a=-22(ab.part.0=-22)", "a; untyped: ab.part.0");
}

static void test_an_error_may_come_through_a_pointer(void **state)
{
	check(*state, "a=-22(ptr_err)", "a; pointer: ptr_err");
	check(*state, "a=-22(void_err)", "a; pointer: void_err");
	check(*state, "a=-22(ptr_err b=-22)", "b a");
	way_check(*state, WAY_RETURN_PROBES, 0, "a=-22(ptr_err=0x1000)", "a");
}

static void test_what_is_unwatched_is_no_origin_and_is_learnt(void **state)
{
	static const char *const cases[][2] = {
		{ "a?(b?(c? void(d?)) e(f?))", "a; unwatched: b; watch b c" },
		{ "a?(b=-22(c?))", "b a; unwatched: c; watch c" },
		{ "a?(b? c=-22(d?) e?)", "a; unwatched: e c; watch e d" },
		{ "a?(b? c=-22(void))", "c a" },
		{ "a?(b.isra.0=-22(c?))", "a; unwatched: b.isra.0; watch c" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		way_check(*state, WAY_RETURN_PROBES, 0, cases[i][0], cases[i][1]);
}

static void test_a_function_may_call_itself(void **state)
{
	check(*state, "a=-22(b=-22(b=-22(c=-22)))", "c b a");
	way_check(*state, WAY_RETURN_PROBES, 0, "a=-22(b(b=-22(c=-22)))", "a");
	way_check(*state, WAY_RETURN_PROBES, 0, "a=-22(b=-22(b(c=-22)))", "b a");
}

static void test_the_deepest_level_is_no_origin(void **state)
{
	way_check(*state, WAY_FPROBE, DEPTH_RECORDED - 3, "a=-22(b=-22)", "b a");
	way_check(*state, WAY_FPROBE, DEPTH_RECORDED - 2, "a=-22(b=-22)", "b a; deep: ");
	way_check(*state, WAY_FPROBE, 1000, "a=-22(b=-22)", "; no graph: ");
	way_check(*state, WAY_FPROBE, -5, "a=-22(b=-22)", "; no graph: ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_a_chain_starts_where_the_error_began),
		TEST(test_handled_errors_are_left_out),
		TEST(test_void_functions_pass_nothing_on),
		TEST(test_a_pointer_is_an_error_only_in_all_its_bits),
		TEST(test_a_failure_before_a_success_is_a_doubt),
		TEST(test_a_function_with_no_type_needs_evidence),
		TEST(test_an_error_may_come_through_a_pointer),
		TEST(test_what_is_unwatched_is_no_origin_and_is_learnt),
		TEST(test_a_function_may_call_itself),
		TEST(test_the_deepest_level_is_no_origin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
