#include "conditions.h"

#include "ftctl/base/cgroup.h"
#include "ftctl/base/file.h"
#include "ftctl/symbols/process.h"
#include "ftctl/tracefs/kernel_switches.h"

/* A time namespace has the line "monotonic SECONDS NANOSECONDS" there. */
static bool clock_is_shifted(void)
{
	auto_arena struct arena *arena = arena_new();
	const char *text = file_peek(arena, "/proc/self/timens_offsets");

	return strcspn(text, "123456789") < strcspn(text, "\n");
}

struct error *conditions_check(const struct capture *capture, const struct plan *plan)
{
	if (plan->reader.task_facts && !process_ids_are_global())
		return error_hint(
			error_new("cannot know the pid, uid or cgroup of tasks from inside a pid "
				  "namespace, as tracefs uses the host's pids"),
			"run ftctl on the host");
	if (plan->reader.task_facts & TASK_CGROUP)
		TRY(cgroups_check());
	if (capture_limits_tasks(capture) && !process_ids_are_global())
		return error_hint(error_new("cannot follow a process from inside a pid namespace, "
					    "as tracefs uses the host's pids"),
				  "run ftctl on the host, or trace every task with -a and a filter "
				  "such as 'if comm == \"name\"'");
	if (clock_is_shifted())
		return error_hint(error_new("cannot capture from inside a time namespace with an "
					    "offset, as events have the host's time"),
				  "run ftctl on the host");
	return kernel_switches_check(capture->tracefs, plan);
}
