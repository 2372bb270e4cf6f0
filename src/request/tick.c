#include "ftctl/request/tick.h"

#include <time.h>

#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"

/* The coarse clock moves only at a tick. */
uint64_t tick_rate(void)
{
	struct timespec period = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &period);
	return (NS_PER_SECOND + period.tv_nsec / 2) / MAX(period.tv_nsec, 1);
}

struct error *tick_resolve(struct probe_context *context, const char *rest, struct probe_spec *spec,
			   struct target **target)
{
	TRY(feature_require(context->features, FEATURE_KPROBES, "sampling"));
	return error_prefix(
		target_resolve_one(context,
				   arena_printf(context->arena, "k:" TICK_FUNCTION " %s", rest),
				   spec, target),
		"cannot sample the tick");
}

struct error *tick_timer_resolve(struct probe_context *context, struct probe_spec *spec,
				 struct target **target, const char **filter)
{
	static const char *const names[] = { "tick_nohz_handler", "tick_nohz_highres_handler",
					     "tick_sched_timer" };
	kernel_symbol_list symbols = { 0 };

	for (size_t i = ARRAY_COUNT(names); i-- > 0 && !symbols.count;)
		TRY(context_kernel_code(context, names[i], &symbols));
	if (!symbols.count || !symbols.items->address) {
		TRY(feature_require(
			context->features, FEATURE_KPROBES,
			"sampling, unless kallsyms gives the address of the tick's timer,"));
		return error_new("kallsyms does not give the address of the tick's timer");
	}
	*filter = arena_printf(context->arena, "function == %#" PRIx64, symbols.items->address);
	return target_resolve_one(context, "t:timer:hrtimer_expire_entry", spec, target);
}

/* How many frames lead up to the first entry of an interrupt, with that; 0 if there is none. */
static size_t interrupt_depth(const struct stack *stack)
{
	for (size_t i = 0; i < stack->count; i++)
		for (const char *const *entry = arch_host()->interrupt_entries; *entry; entry++)
			if (text_matches(*entry, stack->frames[i].name ?: ""))
				return i + 1;
	return 0;
}

struct stack stack_of_interrupt(const struct stack *stack)
{
	size_t depth = interrupt_depth(stack);

	return depth ? (struct stack){ stack->frames, depth } : *stack;
}

struct stack stack_interrupted(const struct stack *stack)
{
	size_t depth = interrupt_depth(stack);

	if (!depth)
		return (struct stack){ .is_cut = true };
	return (struct stack){ stack->frames + depth, stack->count - depth, stack->is_cut };
}
