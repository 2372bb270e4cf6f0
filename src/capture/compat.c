#include "compat.h"

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"
#include "ftctl/symbols/process.h"

/* In /proc/PID/stat, among the words after the name. */
#define STACK_START_WORD 25

static bool task_is_compat(int tid)
{
	auto_arena struct arena *arena = arena_new();
	const char *text =
		strrchr(file_peek(arena, arena_printf(arena, "/proc/%d/stat", tid)), ')');
	string_list words = text_split(arena, text ? text + 1 : "", " ");
	uint64_t stack;

	if (words.count <= STACK_START_WORD || !number_parse(words.items[STACK_START_WORD], &stack))
		return false;
	return stack && stack <= UINT32_MAX;
}

int compat_task_find(const int_list *tids)
{
	auto_arena struct arena *arena = arena_new();
	int_list tasks = *tids;

	if (kernel_word_bits() == 32)
		return 0;
	if (!tasks.count)
		tasks = all_processes(arena);

	vector_each(tid, &tasks)
		if (task_is_compat(*tid))
			return *tid;
	return 0;
}

void compat_report(struct reporter *reporter, int tid)
{
	report_note(
		reporter,
		"task %d runs a 32-bit program, and the events of system calls do not see "
		"32-bit calls: probe the kernel's function, which `ftctl list 'k:*sys_NAME'` shows",
		tid);
}
