/*
 * Plans the probes of a capture. An event has one filter and one view in an instance, so two probes
 * of one tracepoint share it if they can: 'sched:sched_wakeup if prio < 10' and 'sched:sched_wakeup
 * if pid == 1' become
 *
 *   (prio < 10) || (pid == 1)  to events/sched/sched_wakeup/filter
 *   1                          to events/sched/sched_wakeup/enable
 *
 * If either chooses fields, the second gets an eprobe instead.
 */
#include "ftctl/probe/arm.h"

#include "ftctl/plan/relay.h"
#include "ftctl/probe/oversize.h"
#include "target_tracer.h"

struct planner {
	struct probe_context *context;
	struct plan *plan;
	probe_event_list events;
};

/* Such an event cannot be recorded as it is. */
static bool has_wrong_fields(struct probe_context *context, struct target *target)
{
	return kernel_word_bits() == 32 && !error_drop(target_event_type(context, target)) &&
	       vector_any(field, &target->type->fields, event_field_fault(target->type, field));
}

static struct error *target_record(void *state, const struct probe_spec *spec,
				   struct target *target)
{
	struct planner *planner = state;
	struct plan *plan = planner->plan;
	struct probe *probe = probe_new(planner->context, target);
	struct probe_event event, *same = NULL;
	bool is_bare_event = target->kind->is_event && !spec->head &&
			     !spec->source[spec->fields_start] &&
			     !has_wrong_fields(probe->context, target);

	if (target->kind->is_event)
		same = vector_find(known, &planner->events,
				   event_name_equal(known->name, target->event));
	probe->wants_twin = true;
	TRY(probe_fields_add(probe, spec, !is_bare_event || (same && same->view->selects)));
	TRY(probe_filter_add(probe, spec));
	probe->must_define |= same && (probe->selects || same->view->selects);
	TRY(probe_plan(probe, plan, NULL, &event));
	if (same && !event.is_defined) {
		same->filter = filters_any(plan->arena, same->filter, event.filter);
		same->test = filter_or(plan->arena, same->test, event.test);
		if (same->view->recheck || event.view->recheck)
			same->view->recheck = same->test;
		return NULL;
	}
	vector_push(plan->arena, &planner->events, event);
	vector_push(plan->arena, &plan->events,
		    (struct planned_event){ event.name, event.view,
					    !target->from_glob || target->kind->is_marker });
	return NULL;
}

struct error *probe_specs_parse(struct arena *arena, const string_list *texts,
				probe_spec_list *specs)
{
	vector_each(text, texts)
		TRY(probe_spec_parse(arena, *text,
				     vector_push(arena, specs, (struct probe_spec){ 0 })));
	return NULL;
}

struct error *probes_record(struct probe_context *context, struct plan *plan,
			    const string_list *texts)
{
	probe_spec_list specs = { 0 };

	TRY(probe_specs_parse(context->arena, texts, &specs));
	return probe_specs_record(context, plan, &specs);
}

struct error *probe_specs_record(struct probe_context *context, struct plan *plan,
				 const probe_spec_list *specs)
{
	struct planner planner = { context, plan };
	probe_spec_list tracers = { 0 };

	vector_each(spec, specs) {
		if (spec->kind->tracer)
			vector_push(context->arena, &tracers, *spec);
		else
			TRY(targets_each(context, spec, target_record, &planner));
	}
	if (tracers.count)
		TRY(tracers_plan(context, plan, &tracers, !planner.events.count));
	TRY(context_limit_check(context, plan->probe_count, "name fewer probes"));
	vector_each(event, &planner.events) {
		probe_event_record(plan, event, (struct arming){ plan->instance, event->phase },
				   plan_without_self(plan, event->name, event->filter));
		twin_arm(plan, plan->instance, event);
	}
	return NULL;
}

static struct error *switch_resolve(struct probe_context *context, const char *text,
				    struct probe_spec *spec, target_list *targets)
{
	TRY(probe_spec_parse(context->arena, text, spec));
	TRY(fields_unshown_check(context->arena, spec, 0, "--start or --stop"));
	return targets_resolve(context, spec, targets);
}

struct error *switches_define(struct probe_context *context, struct plan *plan, const char *text,
			      probe_event_list *events)
{
	struct probe_spec spec;
	target_list targets;

	TRY(switch_resolve(context, text, &spec, &targets));
	vector_each(target, &targets) {
		struct probe *probe = probe_new(context, target);
		struct probe_event event;

		probe->kernel_decides = probe->is_unread = true;
		TRY(probe_fields_add(probe, &spec, false));
		TRY(probe_filter_add(probe, &spec));
		if (!probe_needs_definition(probe))
			probe->must_define =
				switch_needs_own_event(plan, context->features, target->event);
		TRY(probe_plan(probe, plan, NULL, &event));
		vector_push(context->arena, events, event);
	}
	return NULL;
}

/* An event that exists may be traced too, with another filter. So a switch always has its own. */
struct error *switches_record(struct probe_context *context, struct plan *plan, const char *text,
			      bool on)
{
	event_name_list *names = on ? &plan->reader.starts : &plan->reader.stops;
	struct probe_spec spec;
	target_list targets;

	TRY(switch_resolve(context, text, &spec, &targets));
	vector_each(target, &targets) {
		struct probe *probe = probe_new(context, target);
		struct probe_event event;

		probe->must_define = true;
		TRY(probe_fields_add(probe, &spec, false));
		TRY(probe_filter_add(probe, &spec));
		TRY(probe_plan(probe, plan, NULL, &event));
		/* Of the users of a tracepoint the oldest fires first. */
		if (target->kind->is_event)
			event.phase = on ? PHASE_DEFINE : PHASE_START;
		probe_event_record(plan, &event,
				   (struct arming){ plan->task_instance, event.phase },
				   plan_without_self(plan, event.name, event.filter));
		vector_push(plan->arena, &plan->events,
			    (struct planned_event){ event.name, event.view });
		vector_push(plan->arena, names, event.name);
	}
	return NULL;
}
