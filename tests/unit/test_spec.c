#include <inttypes.h>

#include "ftctl/probe/spec.h"
#include "support.h"

static const char *spec_text(struct arena *arena, const char *text)
{
	struct probe_spec spec;
	field_spec_list fields;
	const char *out;

	assert_ok(probe_spec_parse(arena, text, &spec));
	assert_ok(probe_spec_fields(arena, &spec, &fields));
	out = arena_printf(arena, "%s%s|%s|%" PRIu64, prefix_of_kind(spec.kind, spec.is_return)->brief,
			   spec.file ?: spec.module ?: "", spec.name, spec.offset + spec.file_offset);
	vector_each(field, &fields)
		out = arena_printf(arena, "%s|%s=%s/%zu:%s", out, field->name ?: "",
				   field->expr.root, field->expr.steps.count, field->type ?: "");
	return arena_printf(arena, "%s%s", out, spec.filter ? "|if" : "");
}

static void test_spellings(void **state)
{
	static const char *const cases[][2] = {
		{ "sched/sched_switch", "t:|sched/sched_switch|0" },
		{ "syscall: read fd", "t:|syscalls:sys_enter_read|0|=fd/0:" },
		{ "kprobe:ext4:ext4_sync_file+0x10", "k:ext4|ext4_sync_file|16" },
		{ "k:vfs_read%return $retval", "kr:|vfs_read|0|=$retval/0:" },
		{ "  kr:vfs_read\t$retval \r\n", "kr:|vfs_read|0|=$retval/0:" },
		{ "k:f n = a -> b . c : u32, 0x28(arg1) if(n>1)", "k:|f|0|n=a/2:u32|=arg1/1:|if" },
		{ "k:f ((struct bio *) arg1)->x[2] *p -u8(+0(%di)):x8[4]",
		  "k:|f|0|=arg1/3:|=p/1:|=%di/2:x8[4]" },
		{ "u:./my app:ns::f<a, b>(int, char) const x",
		  "u:./my app|ns::f<a, b>(int, char) const|0|=x/0:" },
		{ "ur:'a:b':main.(*T).Run", "ur:a:b|main.(*T).Run|0" },
		{ "u:app:file.c:42", "u:app|file.c:42|0" },
		{ "usdt:*:provider:name q=arg1:string", "usdt:*|provider:name|0|q=arg1/0:string" },
		{ "p:test_usdt ./a.out:0x11c2(0x302c)", "u:./a.out|0x11c2|4546" },
		{ "r16:g/n vfs_read", "kr:|vfs_read|0" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(spec_text(*state, cases[i][0]), cases[i][1]);
}

static void test_kinds_are_whole(void **state)
{
	for (const struct prefix *prefix = prefixes; prefix->full; prefix++) {
		const struct probe_kind *kind = prefix->kind;
		struct probe_spec spec;
		const char *rest;

		assert_ptr_equal(prefix_find(prefix->brief, &rest), prefix);
		assert_ptr_equal(prefix_find(prefix->full, &rest), prefix);
		assert_true(prefix->description && kind->noun && kind->example);
		assert_ok(probe_spec_parse(*state, prefix->example ?: kind->example, &spec));
		assert_true(kind->tracer || (kind->name && kind->resolve && kind->list));
		assert_int_equal(kind->has_return, prefix_of_kind(kind, true) != NULL);
		assert_true(kind->tracer || kind->has_return == kind->names_function);
	}
}

static void test_recorded_labels(void **state)
{
	static const char *const cases[][2] = {
		{ "t:sched:sched_switch", "sched:sched_switch" },
		{ "syscall:read", "syscalls:sys_enter_read" },
		{ "kr:vfs_read", "kretprobe:vfs_read" },
		{ "u:./app:main", "uprobe:main" },
		{ "u:libc:malloc", "uprobe:malloc" },
		{ "u:ns::f", "uprobe:ns::f" },
		{ "usdt:./app:name", "usdt:*:name" },
		{ "usdt:provider:name", "usdt:provider:name" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(prefix_recorded_label(*state, cases[i][0]), cases[i][1]);
}

static void test_faults_are_located(void **state)
{
	struct probe_spec spec;
	field_spec_list fields;

	assert_int_equal(assert_refused(probe_spec_parse(*state, "k:", &spec), "a function"), 2);
	assert_int_equal(assert_refused(probe_spec_parse(*state, "u:./app", &spec), "a colon"), 7);
	assert_refused(probe_spec_parse(*state, "p:a-b vfs_read", &spec), "cannot be the name");
	assert_refused(probe_spec_parse(*state, "p:vfs_read", &spec), "k:vfs_read");
	assert_ok(probe_spec_parse(*state, "k:f a b->[1]", &spec));
	assert_int_equal(
		assert_refused(probe_spec_fields(*state, &spec, &fields), "a member's name"), 9);
	assert_ok(probe_spec_parse(*state, "k:f a+1", &spec));
	assert_refused(probe_spec_fields(*state, &spec, &fields), "no arithmetic");
	assert_ok(probe_spec_parse(*state, "k:f a:%pd:\nb", &spec));
	assert_refused(probe_spec_fields(*state, &spec, &fields), "is not a type");
	assert_ok(probe_spec_parse(*state, "k:f a=\\\"x#y\"", &spec));
	assert_refused(probe_spec_fields(*state, &spec, &fields), "without blanks and #");
	assert_ok(probe_spec_parse(*state, "k:f a=\\\"x y\"", &spec));
	assert_refused(probe_spec_fields(*state, &spec, &fields), "without blanks and #");
	assert_ok(probe_spec_parse(*state, "k:f a:%pd#", &spec));
	assert_refused(probe_spec_fields(*state, &spec, &fields), "is not a type");
}

static void test_no_line_break_is_left(void **state)
{
	struct probe_spec spec;

	assert_ok(probe_spec_parse(*state, "p:a f x=%di if x == 1 &&\nx == 2", &spec));
	assert_string_equal(spec.source, "p:a f x=%di if x == 1 && x == 2");
	assert_refused(probe_spec_parse(*state, "k:f if comm == \"a\nb\"", &spec), "line break");
}

/* Steps are applied to a root at random, and written as C would have them. */
static void test_printed_paths_parse_back(void **state)
{
	for (int round = 0; round < 500; round++) {
		struct expr_step steps[12];
		size_t count = random_below(ARRAY_COUNT(steps));
		const char *text = "root";
		struct expr expr;

		for (struct expr_step *step = steps; step < steps + count; step++) {
			*step = (struct expr_step){ random_below(4) };
			if (step->op == EXPR_CAST || step->op == EXPR_MEMBER)
				step->text = arena_printf(*state, "n%d", (int)random_below(99));
			else
				step->number = (int64_t)random_below(200) - 100;
			text = step->op == EXPR_CAST
				       ? arena_printf(*state, "((%s)%s)", step->text, text)
			       : step->op == EXPR_MEMBER
				       ? arena_printf(*state, "%s->%s", text, step->text)
			       : step->op == EXPR_ELEMENT
				       ? arena_printf(*state, "%s[%" PRId64 "]", text, step->number)
				       : arena_printf(*state, "%+" PRId64 "(%s)", step->number,
						      text);
		}
		assert_ok(expr_parse(*state, text, 0, strlen(text), &expr));
		assert_string_equal(expr.root, "root");
		assert_int_equal(expr.steps.count, count);
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(expr.steps.items[i].op, steps[i].op);
			assert_int_equal(expr.steps.items[i].number, steps[i].number);
			assert_string_equal(expr.steps.items[i].text ?: "", steps[i].text ?: "");
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_spellings),
					    TEST(test_kinds_are_whole),
					    TEST(test_recorded_labels),
					    TEST(test_faults_are_located),
					    TEST(test_no_line_break_is_left),
					    TEST(test_printed_paths_parse_back) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
