#include "conditions.h"

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/process.h"

/* A time namespace has the line "monotonic SECONDS NANOSECONDS" there. */
static bool clock_is_shifted(void)
{
	auto_arena struct arena *arena = arena_new();
	char *text;

	return !error_drop(file_read(arena, "/proc/self/timens_offsets", &text, NULL)) &&
	       strcspn(text, "123456789") < strcspn(text, "\n");
}

static struct error *switch_require(const char *path, const char *things)
{
	auto_arena struct arena *arena = arena_new();
	char *text;

	if (error_drop(file_read(arena, path, &text, NULL)) || *text != '0')
		return NULL;
	return error_hint(error_new("%s is 0, which switches %s off", path, things),
			  "if nobody needs it so: echo 1 > %s", path);
}

static bool step_arms(const struct step *step)
{
	return step->event.name &&
	       (step->action == STEP_TRIGGER ? *step->text != '!' : text_equal(step->text, "1"));
}

/* Whether it defines a kprobe, or arms one that exists. */
static bool uses_kprobes(const struct tracefs *tracefs, const struct plan *plan)
{
	auto_arena struct arena *arena = arena_new();
	char *known = "";

	vector_each(step, &plan->steps[PHASE_DEFINE])
		if (step->action == STEP_DEFINE && !step->probed && strspn(step->text, "pr"))
			return true;
	error_drop(tracefs_read(tracefs, arena, "kprobe_events", &known));
	for (enum phase phase = PHASE_ARM; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase])
			if (step_arms(step) &&
			    strstr(known, arena_printf(arena, ":%s/%s ", step->event.system,
						       step->event.name)))
				return true;
	return false;
}

/*
 * A kprobe that was armed while ftrace was off also leaves a stale flag on its function. Once
 * ftrace is on again the kernel finds that, warns, and ends ftrace until the next boot (seen
 * on 6.1).
 */
struct error *kernel_switches_check(const struct tracefs *tracefs, const struct plan *plan)
{
	bool has_kprobes = uses_kprobes(tracefs, plan);

	if (has_kprobes || plan->traces_functions)
		TRY(switch_require("/proc/sys/kernel/ftrace_enabled",
				   "the tracing of kernel functions"));
	return has_kprobes ? switch_require("/sys/kernel/debug/kprobes/enabled", "kprobes") : NULL;
}

struct error *conditions_check(const struct capture *capture, const struct plan *plan)
{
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
