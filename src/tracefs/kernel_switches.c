#include "ftctl/tracefs/kernel_switches.h"

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"

static struct error *switch_require(const char *path, const char *things)
{
	auto_arena struct arena *arena = arena_new();

	if (*file_peek(arena, path) != '0')
		return NULL;
	return error_hint(error_new("%s is 0, which switches %s off", path, things),
			  "if nobody needs it so: echo 1 > %s", path);
}

static bool is_listed(struct arena *arena, const char *kprobes, struct event_name event)
{
	return strstr(kprobes, arena_printf(arena, ":%s/%s ", event.system, event.name));
}

/* A trigger arms its own event, and also one that it would enable or disable. */
static bool step_arms_one(struct arena *arena, const struct step *step, const char *kprobes)
{
	string_list words;

	if (!step->event.name)
		return false;
	if (step->action != STEP_TRIGGER)
		return text_equal(step->text, "1") && is_listed(arena, kprobes, step->event);
	words = text_split(arena, step->text, ": ");
	if (is_listed(arena, kprobes, step->event))
		return true;
	return words.count > 2 &&
	       is_listed(arena, kprobes, (struct event_name){ words.items[1], words.items[2] });
}

/* Whether it defines a kprobe, or arms one that exists. */
static bool uses_kprobes(const struct tracefs *tracefs, const struct plan *plan)
{
	auto_arena struct arena *arena = arena_new();
	const char *known;

	vector_each(step, &plan->steps[PHASE_DEFINE])
		if (step->needs == FEATURE_KPROBES)
			return true;
	known = tracefs_peek(tracefs, arena, NULL, "kprobe_events");
	for (enum phase phase = PHASE_ARM; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase])
			if (step_arms_one(arena, step, known))
				return true;
	return false;
}

/*
 * A kprobe that was armed while ftrace was off also leaves a stale flag on its function. Once
 * ftrace is on again the kernel finds that, warns, and ends ftrace until the next boot (seen
 * on 6.1).
 */
struct error *kernel_switches_require(bool wants_kprobes)
{
	TRY(switch_require("/proc/sys/kernel/ftrace_enabled", "the tracing of kernel functions"));
	if (!wants_kprobes)
		return NULL;
	return switch_require("/sys/kernel/debug/kprobes/enabled", "kprobes");
}

struct error *kernel_switches_check(const struct tracefs *tracefs, const struct plan *plan)
{
	bool has_kprobes = uses_kprobes(tracefs, plan);

	if (!has_kprobes && !plan->traces_functions)
		return NULL;
	return kernel_switches_require(has_kprobes);
}
