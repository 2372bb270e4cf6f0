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
	out = arena_printf(arena, "%c%s|%s|%s|%" PRIu64, "tkuUfg"[spec.kind], spec.is_return ? "r" : "",
			   spec.file ?: spec.module ?: "", spec.name, spec.offset);
	vector_each(field, &fields)
		out = arena_printf(arena, "%s|%s=%s/%zu:%s", out, field->name ?: "",
				   field->expr.root, field->expr.steps.count, field->type ?: "");
	return arena_printf(arena, "%s%s", out, spec.filter ? "|if" : "");
}

static void test_spellings(void **state)
{
	static const char *const cases[][2] = {
		{ "sched/sched_switch", "t||sched/sched_switch|0" },
		{ "kprobe:ext4:ext4_sync_file+0x10", "k|ext4|ext4_sync_file|16" },
		{ "k:vfs_read%return $retval", "kr||vfs_read|0|=$retval/0:" },
		{ "  kr:vfs_read\t$retval \r\n", "kr||vfs_read|0|=$retval/0:" },
		{ "k:f n = a -> b . c : u32, 0x28(arg1) if(n>1)", "k||f|0|n=a/2:u32|=arg1/1:|if" },
		{ "k:f ((struct bio *) arg1)->x[2] *p -u8(+0(%di)):x8[4]",
		  "k||f|0|=arg1/3:|=p/1:|=%di/2:x8[4]" },
		{ "u:./my app:ns::f<a, b>(int, char) const x",
		  "u|./my app|ns::f<a, b>(int, char) const|0|=x/0:" },
		{ "ur:'a:b':main.(*T).Run", "ur|a:b|main.(*T).Run|0" },
		{ "u:app:file.c:42", "u|app|file.c:42|0" },
		{ "usdt:*:provider:name q=arg1:string", "U|*|provider:name|0|q=arg1/0:string" },
		{ "p:test_usdt ./a.out:0x11c2(0x302c)", "u|./a.out|0x11c2|4546" },
		{ "r16:g/n vfs_read", "kr||vfs_read|0" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(spec_text(*state, cases[i][0]), cases[i][1]);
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
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_spellings), TEST(test_faults_are_located) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
