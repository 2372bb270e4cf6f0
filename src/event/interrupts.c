#include "ftctl/event/interrupts.h"

int interrupts_of(const struct arch *arch, int flags)
{
	return flags & interrupts_shared_mask(arch, flags & EVENT_FLAG_NMI);
}

const char *interrupts_filter(struct arena *arena, const struct arch *arch)
{
	if (!arch->kprobes_are_nmis)
		return arena_printf(arena, "common_flags & %#x", EVENT_FLAGS_OF_INTERRUPTS);
	return arena_printf(arena,
			    "common_flags & %#x || (common_flags & %#x && !(common_flags & %#x))",
			    EVENT_FLAG_SOFTIRQ, EVENT_FLAG_HARDIRQ, EVENT_FLAG_NMI);
}

const char *interrupts_filter_without_task(struct arena *arena, const struct arch *arch, pid_t tid)
{
	const char *others =
		arena_printf(arena, "common_pid != %d || (common_flags & %d && common_flags != %d)",
			     tid, EVENT_FLAG_HARDIRQ | EVENT_FLAG_SOFTIRQ, EVENT_FLAGS_OF_UPROBE);

	if (!arch->kprobes_are_nmis)
		return others;
	return arena_printf(arena, "(%s) && (common_pid != %d || %s)", others, tid,
			    interrupts_filter(arena, arch));
}

int interrupts_shared_mask(const struct arch *arch, bool one_is_kprobe)
{
	if (arch->kprobes_are_nmis && one_is_kprobe)
		return EVENT_FLAG_SOFTIRQ;
	return EVENT_FLAGS_OF_INTERRUPTS;
}

bool event_is_in_hard_interrupt(const struct event *event)
{
	if (event->flags & EVENT_FLAG_NMI && event->type->is_dynamic)
		return false;
	return event->flags & EVENT_FLAG_HARDIRQ;
}

bool kprobes_have_user_stacks(const struct arch *arch)
{
	return !arch->kprobes_are_nmis;
}

bool kprobes_always_record(const struct arch *arch)
{
	return !arch->kprobes_are_nmis;
}
