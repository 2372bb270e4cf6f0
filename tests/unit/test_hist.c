#include "ftctl/base/buffer.h"
#include "ftctl/plan/counters.h"
#include "ftctl/request/pair.h"
#include "ftctl/request/sum.h"
#include "support.h"

static const struct event_use use = { { "sys", "start" }, { "i", PHASE_ARM }, "a > 1" };

/* A kernel that has only a README, and one hist file. */
struct small_kernel {
	struct kernel_files files;
	const char *readme, *hist;
};

static struct error *small_read(struct kernel_files *files, struct arena *arena, const char *path,
				char **text)
{
	struct small_kernel *kernel = container_of(files, struct small_kernel, files);
	const char *found = text_equal(path, "README") ? kernel->readme : kernel->hist;

	if (!found)
		return error_new("no %s", path);
	*text = arena_strdup(arena, found);
	return NULL;
}

static const char *arming_text(struct plan *plan, size_t index)
{
	return plan->steps[PHASE_ARM].items[index].text;
}

static void test_pair_is_rendered_and_undone(void **state)
{
	struct plan *plan = plan_new(*state, NULL);
	struct pair pair = pair_make(use.event, strings_of(*state, "common_pid"), 1);
	const char *since = pair_keep(plan, &pair, "since", "common_timestamp");
	struct relayed span = { 0 };

	relayed_add(*state, &span, "took", arena_printf(*state, "common_timestamp-%s", since),
		    false);
	relayed_add(*state, &span, "name", "comm", true);
	relayed_add(*state, &span, "result", "ret", false);
	pair_start_plan(plan, &pair, use.where, use.filter);
	pair_end_plan(plan, &pair, (struct event_use){ { "sys", "end" }, use.where },
		      strings_of(*state, "tid"), plan_synthetic(plan, "span", span.fields),
		      span.values);
	assert_string_equal(plan->steps[PHASE_DEFINE].items->text,
			    "s:ftctl_span u64 took; char name[]; u64 result");
	assert_string_equal(
		step_undo_text(*state, plan->steps[PHASE_ARM].items),
		"!hist:keys=common_pid:since1=common_timestamp:size=128:clock=mono if a > 1");
	assert_string_equal(
		arming_text(plan, 1),
		"hist:keys=tid:v2=common_timestamp-$since1:v3=comm:v4=0+ret:size=128:clock=mono"
		":onmatch(sys.start).trace(ftctl_span,$v2,$v3,$v4)");
}

static struct error *hist_try(struct arena *arena, struct hist hist, const char *readme)
{
	struct small_kernel kernel = { { small_read }, readme };
	struct plan *plan = plan_new(arena, NULL);

	plan_hist(plan, use, hist);
	return plan_check(plan, features_new(arena, &kernel.files, NULL));
}

static void test_plan_is_checked(void **state)
{
	static const char old[] = "hist trigger", new[] = "hist trigger division(/)";
	struct hist plain = { strings_of(*state, "a", "b", "c") }, many = plain;
	struct hist computed = { strings_of(*state, "a*2") };

	assert_ok(hist_try(*state, plain, old));
	assert_ok(hist_try(*state, computed, new));
	assert_refused(hist_try(*state, plain, ""),
		       "needs plain hist triggers (CONFIG_HIST_TRIGGERS)");
	assert_refused(hist_try(*state, computed, old), "5.16 or later), which this kernel lacks");
	/* A dry run may have no tracefs to ask. */
	assert_ok(hist_try(*state, computed, NULL));

	for (int i = 0; i < HIST_VARIABLE_LIMIT; i++)
		vector_push(*state, &many.variables, (struct hist_variable){ "v", "a" });
	assert_ok(hist_try(*state, many, new));
	vector_push(*state, &many.variables, (struct hist_variable){ "v", "a" });
	assert_refused(hist_try(*state, many, new), "17 variables, and the kernel takes 16");
	vector_push(*state, &plain.keys, "d");
	assert_refused(hist_try(*state, plain, new), "4 keys, and the kernel takes 3");
	computed.keys.items[0] = arena_printf(*state, "%4090s", "a");
	assert_refused(hist_try(*state, computed, new), "characters, and the kernel takes 4094");
}

static void test_typed_hists(void **state)
{
	static const char *const good[] = {
		"hist:keys=a,b,c:vals=hitcount,d,e:sort=d.descending,a:size=65:name=n:clock=mono",
		"hist:key=a:size=0x20000:x=a,y=b:onmax($x).save(a,b)",
	};
	static const char *const bad[][2] = {
		{ "hist:keys=a,b,c,d", "4 keys" },
		{ "hist:keys=a:values=b,c,d", "3 values" },
		{ "hist:keys=a:sort=a,b,c", "3 sort keys" },
		{ "hist:keys=a:size=64", "cannot have size=64" },
		{ "hist:keys=a:size=131073", "cannot have size=131073" },
		{ "hist:keys=a:size=big", "cannot have size=big" },
		{ "hist:vals=a", "needs keys" },
		{ "hist:keys=a:a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1,i=1,j=1,k=1,l=1,m=1,n=1,o=1,p=1,q=1",
		  "17 variables" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(good); i++)
		assert_ok(hist_text_check(*state, good[i]));
	for (size_t i = 0; i < ARRAY_COUNT(bad); i++)
		assert_refused(hist_text_check(*state, bad[i][0]), bad[i][1]);
}

static const char *growth_text(struct arena *arena, struct sum *sum, const char *table)
{
	struct small_kernel kernel = { { small_read } };
	string_list lines = { 0 };
	sum_row_list rows;

	kernel.hist =
		arena_printf(arena,
			     "# event histogram\n{ other: 1 } hitcount: 9\n    Dropped: 9"
			     "\n# event histogram%s\n# event histogram\n{ last: 1 } hitcount: 9",
			     table);
	assert_ok(sum_read(&(struct catalog){ arena, &kernel.files }, sum, arena, &rows));
	vector_each(row, &rows)
		vector_push(arena, &lines,
			    arena_printf(arena, "%.*s %d: %d %d", (int)row->keys[0].length,
					 row->keys[0].text, (int)row->keys[1].number,
					 (int)row->count, (int)row->total));
	text_sort(&lines);
	return text_join(arena, &lines, "|");
}

static void test_sum_gives_growth_of_its_own_table(void **state)
{
	struct sum_key keys[] = { { "name", true }, { "fd" } };
	struct plan *plan = plan_new(*state, NULL);
	struct sum *sum;

	plan_hist(plan, use, (struct hist){ strings_of(*state, "other") });
	sum = sum_plan(plan, use, (sum_key_list){ keys, 2 }, "size", 1000);
	assert_string_equal(arming_text(plan, 1), "hist:keys=fd,name:vals=size:size=1000 if a > 1");
	assert_string_equal(growth_text(*state, sum,
					"\n{ fd: 3, name: cat  } hitcount: 2  size: 20"
					"\n{ fd: 4, name: a b  } hitcount: 1  size: 5"),
			    "a b 4: 1 5|cat 3: 2 20");
	assert_false(sum->was_full);
	/* Two of the kernel's rows can read alike. */
	assert_string_equal(
		growth_text(*state, sum,
			    "\n{ fd: 3, name: cat  } hitcount: 2  size: 20"
			    "\n{ fd: 4, name: a b  } hitcount: 1  size: 5"
			    "\n{ fd: 3, name: cat  } hitcount: 1  size: 7\n    Dropped: 1"),
		"cat 3: 1 7");
	assert_true(sum->was_full);
}

struct notes {
	struct reporter reporter;
	struct buffer text;
};

static void note_keep(struct reporter *reporter, const char *text)
{
	buffer_printf(&container_of(reporter, struct notes, reporter)->text, "%s\n", text);
}

static void test_only_overruns_are_blamed_on_the_buffer(void **state)
{
	for (int cause = 0; cause < LOSS_CAUSE_COUNT; cause++) {
		struct notes notes = { { note_keep } };
		bool is_lost = cause < LOSS_MISSED;
		struct losses losses = { 0 };
		const char *text;

		loss_add(&losses, cause, 7);
		losses_report_total(&losses, 1, "event", (remedy_table){ 0 }, &notes.reporter);
		losses_report_causes(&losses, (remedy_table){ 0 }, &notes.reporter);
		text = arena_strdup(*state, buffer_text(&notes.text));
		buffer_release(&notes.text);
		assert_contains(text, is_lost ? "1 event, 7 lost" : "1 event, 0 lost");
		assert_int_equal(strstr(text, " -b") != NULL,
				 cause == LOSS_OVERRUN || cause == LOSS_COPIES);
		if (is_lost && cause != LOSS_OVERRUN)
			assert_contains(strchr(text, '\n'), "7 ");
		assert_int_equal(losses_are_none(&losses), cause > LOSS_MISSED);
	}
}

static void test_a_field_that_is_passed_on_takes_a_variable(void **state)
{
	struct hist hist = { .parameters = strings_of(*state, "$v") };

	for (int i = 0; i < HIST_VARIABLE_LIMIT; i++)
		vector_push(*state, &hist.variables, (struct hist_variable){ "v", "a" });
	assert_ok(hist_limits_check(&hist));
	vector_push(*state, &hist.parameters, "field");
	assert_refused(hist_limits_check(&hist), "17 variables");
}

static void test_tables_in_one_file_count_their_drops_once(void **state)
{
	struct small_kernel kernel = {
		{ small_read },
		.hist = "# event histogram\n    Dropped: 1\n# event histogram\n    Dropped: 2\n"
	};
	struct plan *plan = plan_new(*state, NULL);
	struct losses losses = { 0 };

	plan_hist(plan, use, (struct hist){ strings_of(*state, "a") });
	plan_hist(plan, use, (struct hist){ strings_of(*state, "b") });
	assert_ok(full_tables_count(&(struct catalog){ *state, &kernel.files }, plan, &losses));
	assert_int_equal(losses.counts[LOSS_TABLE_FULL], 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_pair_is_rendered_and_undone),
					    TEST(test_plan_is_checked),
					    TEST(test_typed_hists),
					    TEST(test_sum_gives_growth_of_its_own_table),
					    TEST(test_only_overruns_are_blamed_on_the_buffer),
					    TEST(test_a_field_that_is_passed_on_takes_a_variable),
					    TEST(test_tables_in_one_file_count_their_drops_once) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
