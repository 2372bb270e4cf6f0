/*
 * The events of a profile. An instance takes stacks for all of its events, so the wake-ups, which
 * need none, get another:
 *
 *   the tick        a sample of what runs
 *   sched_switch    one task starts to wait, with its stack, and another stops
 *   sched_wakeup    a task has done sleeping, and now waits for a CPU
 *   sched_waking    the same moment, with the waker's stack
 */
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/probe.h"
#include "ftctl/profile/profile.h"
#include "ftctl/request/tick.h"

static struct error *event_plan(struct probe *probe, const struct probe_spec *spec,
				struct plan *plan, const char *instance, const char *filter)
{
	struct probe_event event;

	TRY(probe_fields_add(probe, spec, false));
	TRY(probe_plan(probe, plan, NULL, &event));
	event.view->lacks_stacks = instance != plan->instance;
	probe_event_record(plan, &event, (struct arming){ instance, PHASE_ARM }, filter);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event.name, event.view });
	return NULL;
}

/* An idle CPU ticks only now and then, but the soft interrupts that it runs are work. */
static struct error *samples_plan(struct probe_context *context, struct plan *plan, bool has_waits)
{
	const char *tickless =
		text_trim(plan->arena, file_peek(plan->arena, "/sys/devices/system/cpu/nohz_full"));
	struct probe_spec spec;
	const char *filter = NULL;
	struct target *target;

	/* Beside the scheduler's events nothing is copied, and then an NMI has no user stack. */
	if (feature_is_absent(context->features, FEATURE_KPROBES) ||
	    (has_waits && !kprobes_have_user_stacks(arch_host())))
		TRY(tick_timer_resolve(context, &spec, &target, &filter));
	else
		TRY(tick_resolve(context, "user=$arg2:s32", &spec, &target));
	if (*tickless >= '0' && *tickless <= '9')
		context_note(context,
			     "the CPUs %s are nohz_full: one that runs a single task has no tick, "
			     "and gives no samples",
			     tickless);
	return event_plan(
		probe_new(context, target), &spec, plan, plan->instance,
		filters_both(plan->arena, filter,
			     arena_printf(plan->arena, "common_pid != 0 || common_flags & %d",
					  EVENT_FLAG_SOFTIRQ)));
}

static struct error *scheduler_event_plan(struct probe_context *context, struct plan *plan,
					  const char *name, const char *instance)
{
	struct probe_spec spec;
	struct target *target;

	TRY(target_resolve_one(context, arena_printf(plan->arena, "t:sched:%s", name), &spec,
			       &target));
	return event_plan(probe_new(context, target), &spec, plan, instance, NULL);
}

struct error *profile_plan(const struct profile_request *request, struct probe_context *context,
			   struct plan *plan)
{
	const char *wakeups = plan_instance_name(plan, "wakeups");

	if (!request->off_cpu)
		TRY(samples_plan(context, plan, profile_has_waits(request)));
	if (!profile_has_waits(request))
		return NULL;
	plan_buffer_add(plan, wakeups);
	vector_push(plan->arena, &plan->also_limited, wakeups);
	plan->tests_followed = true;
	TRY(scheduler_event_plan(context, plan, "sched_switch", plan->instance));
	TRY(scheduler_event_plan(context, plan, "sched_wakeup", wakeups));
	return request->wakers ? scheduler_event_plan(context, plan, "sched_waking", plan->instance)
			       : NULL;
}
