/* The table of tasks, its notes, the paths of cgroups, and the pages of a sieve. */
#include "ftctl/base/cgroup.h"
#include "ftctl/event/page_writer.h"
#include "ftctl/request/task_table.h"
#include "ftctl/tracefile/noted_tasks.h"
#include "support.h"

#define ALL_FACTS (TASK_PID | TASK_UID | TASK_CGROUP)
/* Above any real one, so /proc knows none of these. */
#define PROCESS 5000000
#define THREAD (PROCESS + 1)
#define CHILD (PROCESS + 2)
#define PAGE_BYTES 4096

static void paths_take_every_spelling(void **state)
{
	static const char *const spellings[] = {
		"/a/b", "a/b/", " //a/./b\r\n", "0::/a/b", "/sys/fs/cgroup/a/b", "/a/c/../b"
	};
	auto_arena struct arena *arena = arena_new();

	for (size_t i = 0; i < ARRAY_COUNT(spellings); i++)
		assert_string_equal(cgroup_path_clean(arena, spellings[i]), "/a/b");
	assert_string_equal(cgroup_path_clean(arena, "/sys/fs/cgroup"), "/");
	assert_string_equal(cgroup_path_clean(arena, "/sys/fs/cgroups"), "/sys/fs/cgroups");
	assert_true(cgroup_is_within("/a/b", &(string_list){ (const char *[]){ "/x", "/a" }, 2 }));
	assert_true(cgroup_is_within("/a", &(string_list){ (const char *[]){ "/" }, 1 }));
	assert_false(cgroup_is_within("/ab", &(string_list){ (const char *[]){ "/a" }, 1 }));
}

static void threads_move_with_their_process(void **state)
{
	auto_arena struct arena *arena = arena_new();
	struct task_table *table = task_table_new(arena, ALL_FACTS);

	task_table_start(table, 1, PROCESS, 0, false);
	task_table_start(table, 2, THREAD, PROCESS, true);
	task_table_move(table, 3, PROCESS, "/db", true);
	task_table_set_uid(table, 4, THREAD, 33);
	task_table_start(table, 5, CHILD, THREAD, false);
	task_table_move(table, 6, PROCESS, "/db/pool", false);
	assert_int_equal(task_table_find(table, THREAD, 7).pid, PROCESS);
	assert_string_equal(task_table_find(table, THREAD, 7).cgroup, "/db");
	assert_int_equal(task_table_find(table, PROCESS, 7).uid, 0);
	assert_int_equal(task_table_find(table, CHILD, 7).pid, CHILD);
	assert_int_equal(task_table_find(table, CHILD, 7).uid, 33);
	assert_string_equal(task_table_find(table, CHILD, 7).cgroup, "/db");
	/* Before its last change, and after a loss. */
	assert_int_equal(task_table_find(table, PROCESS, 5).known, 0);
	task_table_forget(table);
	assert_int_equal(task_table_find(table, CHILD, 7).known, 0);
}

static void the_table_keeps_only_tasks_in_use(void **state)
{
	auto_arena struct arena *arena = arena_new();
	struct task_table *table = task_table_new(arena, ALL_FACTS);

	task_table_start(table, 1, PROCESS, 0, false);
	for (int i = 1; i < 200000; i++)
		task_table_start(table, 1 + i, PROCESS + i, PROCESS, true);
	assert_in_range(table->young.count + table->old.count, 1, 70000);
	assert_int_equal(task_table_find(table, PROCESS + 199999, UINT64_MAX).pid, PROCESS);
	assert_int_equal(task_table_find(table, PROCESS, UINT64_MAX).known, ALL_FACTS);
}

static void notes_give_each_time_its_facts(void **state)
{
	auto_arena struct arena *arena = arena_new();
	auto_buffer struct buffer notes = { 0 };
	struct task_noter noter = { 0 };
	struct map tasks;

	task_noter_start(&noter, &notes, TASK_PID | TASK_CGROUP);
	task_noter_add(&noter, 10, 81,
		       (struct task_facts){ TASK_PID | TASK_CGROUP, 80, 0, "/my db" });
	task_noter_add(&noter, 20, 81, (struct task_facts){ TASK_PID, 80 });
	dict_clear(&noter.latest);
	assert_int_equal(noted_facts(arena, cursor_over(notes.data, notes.length)),
			 TASK_PID | TASK_CGROUP);
	tasks = noted_tasks_read(arena, cursor_over(notes.data, notes.length));
	assert_int_equal(noted_task_find(&tasks, 81, 9).known, 0);
	assert_string_equal(noted_task_find(&tasks, 81, 19).cgroup, "/my db");
	assert_int_equal(noted_task_find(&tasks, 81, 20).known, TASK_PID);
	assert_int_equal(noted_task_find(&tasks, 81, 20).pid, 80);
}

struct written {
	struct page_source source;
	struct page_writer writer;
};

static bool written_read(struct page_source *source, size_t index, void *page)
{
	return page_writer_take(&container_of(source, struct written, source)->writer, true, page);
}

static uint64_t time_of(uint32_t size)
{
	return (uint64_t)size * size * size * 100;
}

/* Every size up to the largest, with steps of time on both sides of what an entry's head holds. */
static void pages_check(unsigned int word_size)
{
	auto_arena struct arena *arena = arena_new();
	struct written pages = { { written_read, word_size }, { PAGE_BYTES, word_size } };
	struct merge *merge = merge_new(arena, &pages.source, 1, PAGE_BYTES);
	char data[PAGE_BYTES];
	struct record record;
	uint32_t size;

	for (size = 8; size <= PAGE_BYTES - page_data_offset(word_size) - 8; size += 4) {
		if (size == 100)
			page_writer_lose(&pages.writer, 7);
		page_writer_add(&pages.writer, time_of(size), memset(data, (char)size, size), size);
	}
	merge_refill(merge);
	for (size = 8; merge_next(merge, UINT64_MAX, &record); size += 4) {
		assert_int_equal(record.size, size);
		assert_int_equal(record.ts, time_of(size));
		assert_int_equal(record.lost, size == 100 ? 7 : 0);
		assert_memory_equal(record.data, memset(data, (char)size, size), size);
	}
	assert_int_equal(size, PAGE_BYTES - page_data_offset(word_size) - 4);
	assert_int_equal(pages.writer.waiting, 0);
}

static void pages_read_back_as_written(void **state)
{
	pages_check(4);
	pages_check(8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_take_every_spelling),
		cmocka_unit_test(threads_move_with_their_process),
		cmocka_unit_test(the_table_keeps_only_tasks_in_use),
		cmocka_unit_test(notes_give_each_time_its_facts),
		cmocka_unit_test(pages_read_back_as_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
