/*
 * A return probe replaces the function's return address, and 5.10 cannot walk a stack past that.
 * The probes of one place run newest first. So if the return probe is defined first, the entry's
 * probe takes its stack while the address is still there:
 *
 *   r:G/done  do_nanosleep      runs second
 *   p:G/begin do_nanosleep      runs first: do_nanosleep, hrtimer_nanosleep, ...
 */
#include "returns.h"

#include "ftctl/base/text.h"

static bool defines_return(const struct step *step)
{
	return step->action == STEP_DEFINE && step->needs == FEATURE_KPROBES && *step->text == 'r';
}

void returns_define_first(struct plan *plan, struct features *features)
{
	typeof(*plan->steps) *steps = &plan->steps[PHASE_DEFINE], ordered = { 0 };

	if (!vector_any(step, steps, defines_return(step)) ||
	    !feature_is_absent(features, FEATURE_RETURN_STACKS))
		return;
	vector_each(step, steps)
		if (defines_return(step))
			vector_push(plan->arena, &ordered, *step);
	vector_each(step, steps)
		if (!defines_return(step))
			vector_push(plan->arena, &ordered, *step);
	*steps = ordered;
}

static bool is_return_probe(const struct plan *plan, const definition_list *lasting,
			    struct event_name event)
{
	return vector_any(step, &plan->steps[PHASE_DEFINE],
			  defines_return(step) && event_name_equal(step->event, event)) ||
	       vector_any(probe, lasting,
			  *probe->head == 'r' && *probe->body != '/' &&
				  event_name_equal(probe->event, event));
}

/* The walk starts from the stale stack pointer that such a probe has, and 6.1 oopses. */
struct error *returns_check(struct probe_context *context, const struct plan *plan,
			    const char *instance)
{
	definition_list lasting = { 0 };

	if (!arch_host()->lost_at_return.count)
		return NULL;
	error_drop(catalog_definitions(context->catalog, plan->arena, &lasting));
	for (enum phase phase = PHASE_ARM; phase < PHASE_COUNT; phase++)
		vector_each(step, &plan->steps[phase])
			if (step->event.name && text_equal(step->instance ?: "", instance ?: "") &&
			    is_return_probe(plan, &lasting, step->event))
				return error_hint(error_new("on %s, a kernel stack at a return "
							    "probe can crash the kernel",
							    arch_host()->name),
						  "take the stack at the function's entry, and "
						  "trace its return in another capture");
	return NULL;
}
