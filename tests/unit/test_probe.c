/* Probes against the kernel text that they must become. */
#include "ftctl/probe/arm.h"
#include "support.h"

static struct error *plan_text(struct arena *arena, const char *probe, const char **text)
{
	struct plan *plan = plan_new_capture(arena, "1");
	string_list lines = { 0 };

	TRY(probes_record(context_make(arena), plan, &(string_list){ &probe, 1 }));
	for (int phase = PHASE_DEFINE; phase <= PHASE_ARM; phase++)
		vector_each(step, &plan->steps[phase])
			if (!text_before(arena, step->file, "/enable"))
				vector_push(arena, &lines,
					    text_before(arena, step->text, " _ftcomm=$comm:string")
						    ?: step->text);
	*text = text_join(arena, &lines, "\n");
	return NULL;
}

static void test_kernel_text(void **state)
{
	static const char *const cases[][2] = {
		{ "k:vfs_read arg1 n=%edx %rsi:s16",
		  "p:ftctl_1/vfs_read_1 vfs_read arg1=$arg1:x64 n=%dx:u32 rsi=%si:s16" },
		{ "k:vfs_read v=0x2c(arg1):u32", "p:ftctl_1/vfs_read_1 vfs_read v=+44($arg1):u32 "
						 "_ftg_v=-2147483647(+40($arg1)):ustring" },
		{ "k:vfs_read s=arg2:string",
		  "p:ftctl_1/vfs_read_1 vfs_read s=+0($arg2):string _fte_s=+0($arg2):u8 "
		  "_ftg_s=-2147483647(+0($arg2)):ustring" },
		{ "kr:ext4_sync_file",
		  "r1024:ftctl_1/ext4_sync_file_1 ext4:ext4_sync_file retval=$retval:x64" },
		{ "k:twin", "p:ftctl_1/twin_1 _stext+512\np:ftctl_1/twin_1 _stext+768" },
		{ "k:parse", "p:ftctl_1/parse_1 parse.isra.0" },
		{ "k:0xffffffff81000104", "p:ftctl_1/_0xffffffff81000104_1 vfs_read+4" },
		{ "k:vfs_read if arg3 > 0x10 && !(comm ~ \"7z*\" || cpu == 1)",
		  "p:ftctl_1/vfs_read_1 vfs_read _fth0=$arg3:x64\n_fth0 > 16 && (!(COMM ~ "
		  "\"[7]z*\") && !(CPU == 1))" },
		{ "sched:sched_switch if prev_comm == a_name_that_is_too_long",
		  "prev_comm == \"a_name_that_is_\"" },
		{ "syscalls:sys_enter_openat if dfd == 3",
		  "(!(dfd & 0xfffffffc) && dfd & 0x1 && dfd & 0x2)" },
		{ "syscalls:sys_enter_openat filename",
		  "e:ftctl_1/sys_enter_openat_1 syscalls.sys_enter_openat "
		  "filename=+u0($filename):string _fte_filename=+u0($filename):u8 "
		  "_ftg_filename=-2147483647(+u0($filename)):ustring _ftcomm=$COMM:string" },
	};
	const char *text = "";

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
		assert_ok(plan_text(*state, cases[i][0], &text));
		assert_string_equal(text, cases[i][1]);
	}
}

static void test_refusals(void **state)
{
	static const char *const cases[][2] = {
		{ "k:vfs_raed", "did you mean vfs_read?" },
		{ "k:vfs_read arg0", "count from 1" },
		{ "k:vfs_read count", "no BTF" },
		{ "k:vfs_read arg1->f_pos", "no BTF" },
		{ "k:vfs_read+4 arg1", "only at a function's entry" },
		{ "k:vfs_read $retval", "return probe" },
		{ "kr:vfs_read arg1", "gone when the function returns" },
		{ "k:vfs_read arg1:u33", "is not a type" },
		{ "k:vfs_read arg1 arg1", "two fields" },
		{ "k:vfs_read n=arg1:u8 if n == 256", "does not fit" },
		{ "k:vfs_read n=arg1:u8 if n == -1", "unsigned" },
		{ "k:vfs_read n=arg1:s8 if n == \"a\"", "is a number" },
		{ "k:xfs:xfs_iget", "modprobe xfs" },
		{ "sched:sched_switch prev_pdi", "did you mean prev_pid" },
		{ "sched:sched_switch if prev_pid == next_pid", "never with another field" },
		{ "sched:../../x", "not the name of an event" },
	};
	const char *text;

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_refused(plan_text(*state, cases[i][0], &text), cases[i][1]);
}

static void test_definitions_say_what_they_need(void **state)
{
	static const struct {
		const char *probe;
		enum feature needs;
	} cases[] = {
		{ "k:vfs_read", FEATURE_KPROBES },
		{ "r16:name vfs_read", FEATURE_KPROBES },
		{ "f:name vfs_read%return", FEATURE_FPROBES },
		{ "e:name sched.sched_switch", FEATURE_EPROBES },
		{ "sched:sched_switch prev_pid", FEATURE_EPROBES },
		{ "u:/proc/self/exe:main", FEATURE_UPROBES },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
		struct plan *plan = plan_new(*state, NULL);

		assert_ok(probes_persist(context_make(*state), plan, cases[i].probe, NULL, false,
					 &(event_name_list){ 0 }));
		assert_int_equal(plan->steps[PHASE_DEFINE].count, 1);
		assert_int_equal(plan->steps[PHASE_DEFINE].items->needs, cases[i].needs);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_kernel_text), TEST(test_refusals),
					    TEST(test_definitions_say_what_they_need) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
