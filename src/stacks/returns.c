/*
 * A return probe replaces the function's return address, and 5.10 cannot walk a stack past that.
 * The probes of one place run newest first. So if the return probe is defined first, the entry's
 * probe takes its stack while the address is still there:
 *
 *   r:G/done  do_nanosleep      runs second
 *   p:G/begin do_nanosleep      runs first: do_nanosleep, hrtimer_nanosleep, ...
 */
#include "returns.h"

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
